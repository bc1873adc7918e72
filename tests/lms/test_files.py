"""Reading one student's folder, and the archives in it."""

import os
import random
import re
import subprocess
import sys
import tarfile
import zipfile

import pytest
from lms.samples import tarred, zipped

from autograder.lms.collecting.reading import read_submission
from autograder.model.limits import MB, Limits


def read(folder, files, **limits):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        os.utime(folder / name, (1e9, 1e9))
    return read_submission(folder, Limits(**limits))


def test_files_run_from_oldest_to_newest_and_numbered_copies_count_as_newer(tmp_path):
    inside = {
        zipfile.ZipInfo("b.ipynb", (1999, 1, 1, 0, 0, 0)): "",
        zipfile.ZipInfo("a.ipynb", (2020, 1, 1, 0, 0, 0)): "",
    }
    copies = ["price.ipynb", "price (1).ipynb", "price (2).ipynb", "price (10).ipynb"]
    found = read(tmp_path, dict.fromkeys(reversed(copies), b"") | {"work.zip": zipped(inside)})
    assert list(found.files) == ["work.zip/b.ipynb", *copies, "work.zip", "work.zip/a.ipynb"]


def test_clutter_is_skipped_but_work_kept_inside_an_environment_is_not(tmp_path):
    names = ["__MACOSX/a", "._a.ipynb", "x/.ipynb_checkpoints/a.ipynb", ".git/HEAD", "env/pyvenv.cfg", "env/bin/python"]
    files = dict.fromkeys([*names, "env/price.ipynb", "lib/helper.py"], b"")
    found = read(tmp_path, files | {"w.zip": zipped(files)})
    kept = {"env/price.ipynb", "lib/helper.py"}
    assert set(found.files) == {"w.zip", *kept, *(f"w.zip/{name}" for name in kept)}
    assert found.refused == ()


def test_links_and_escaping_paths_are_refused(tmp_path):
    link = zipfile.ZipInfo("link.ipynb")
    link.external_attr = 0o120777 << 16
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.ipynb")
    inside = {"../a.ipynb": "", "/b.ipynb": "", "..\\c": "", "C:\\d": "", link: "ok.ipynb", "sub\\ok.ipynb": "ok"}
    found = read(tmp_path, {"w.zip": zipped(inside)})
    assert set(found.files) == {"w.zip", "w.zip/sub/ok.ipynb"}
    assert [sum(cause in line for line in found.refused) for cause in ("leads outside", "is a link")] == [4, 3]


def test_encrypted_and_damaged_entries_are_refused(tmp_path):
    data = zipped({"a.ipynb": "a" * 100})
    flags = data.index(b"PK\1\2") + 8
    broken = {"locked.zip": data[:flags] + b"\1" + data[flags + 1 :], "bad.zip": data[:38] + b"\0\0" + data[40:]}
    found = read(tmp_path, broken | {"cut.zip": data[:50]})
    assert set(found.files) == {"locked.zip", "bad.zip", "cut.zip"}
    for cause in ("locked.zip/a.ipynb was left out: it is encrypted", "bad.zip/a.ipynb was left out: it is damaged"):
        assert cause in " ".join(found.refused)
    assert "cut.zip could not be unpacked" in " ".join(found.refused)


@pytest.mark.parametrize(
    ("others", "limits", "cause"),
    [
        ({"data.csv": bytes(MB - 10)}, {"submission_mb": 1}, "may hold 1 MB"),
        ({"data.csv": random.Random(0).randbytes(2 * MB)}, {"submission_mb": 1}, "may hold 1 MB"),
        ({"big.ipynb": bytes(2 * MB)}, {"notebook_mb": 1}, "a notebook may be 1 MB"),
        ({f"{n}.txt": "" for n in range(50)}, {"submission_files": 5}, "46 more files were left out"),
        ({"a.zip": zipped({"b.zip": zipped({"c": ""})})}, {"zip_nesting": 2}, "nested 2 deep"),
    ],
)
@pytest.mark.parametrize("archive", ["w.zip", "w.tgz"])
def test_the_notebook_survives_whatever_is_past_a_limit(tmp_path, archive, others, limits, cause):
    notebook = {"price.ipynb": "n" * 100}
    # A tar is read from its start and no further than the limit, whereas a zip's order does not matter.
    packed = zipped(others | notebook) if archive == "w.zip" else tarred(notebook | others)
    found = read(tmp_path, {archive: packed}, **limits)
    assert found.files[f"{archive}/price.ipynb"] == b"n" * 100
    assert cause in " ".join(found.refused)


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: tarred(files, "")[:3072]])
def test_no_damage_to_an_archive_raises(tmp_path, pack):
    whole = pack({"ä/a.ipynb": "a" * 50, "in.zip": zipped({"b": "b"})})
    chance = random.Random(0)
    for _ in range(300):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        assert read(tmp_path, {"w.zip": data}).files["w.zip"] == data


@pytest.mark.parametrize(
    ("name", "compression"),
    [
        ("w.tar", ""),
        ("w.TGZ", "gz"),
        ("w.tar-1.gz", "gz"),
        ("w.tar (2).bz2", "bz2"),
        ("w.tar.xz", "xz"),
        ("w.zip", "gz"),
    ],
)
def test_a_tar_is_read_like_a_zip(tmp_path, name, compression):
    link = tarfile.TarInfo("link.ipynb")
    link.type, link.linkname = tarfile.SYMTYPE, "ü/a.ipynb"
    inside = {"./ü/a.ipynb": "a", "./ü/._a.ipynb": "", "../b.ipynb": "", link: "", "in.zip": zipped({"c": "c"})}
    found = read(tmp_path, {name: tarred(inside, compression)})
    assert set(found.files) == {name, f"{name}/ü/a.ipynb", f"{name}/in.zip", f"{name}/in.zip/c"}
    assert [sum(cause in line for line in found.refused) for cause in ("leads outside", "is a link")] == [1, 1]


def test_a_tar_that_ends_early_is_flagged_and_what_it_has_is_read(tmp_path):
    found = read(tmp_path, {"w.tar": tarred({"a.ipynb": "a", "b.ipynb": "b"}, "")[:1100]})
    assert found.files["w.tar/a.ipynb"] == b"a" and "The rest of w.tar" in found.refused[0]


@pytest.mark.parametrize(
    ("header", "cause"), [({"size": "-1536"}, "damaged|offset"), ({"comment": "1" * 20_000}, "too long")]
)
def test_a_tar_with_an_impossible_header_is_refused_from_there_on(tmp_path, header, cause):
    odd = tarfile.TarInfo("odd")
    odd.pax_headers = header
    found = read(tmp_path, {"w.tgz": tarred({"a.ipynb": "a", odd: ""})})
    (refusal,) = found.refused
    assert found.files["w.tgz/a.ipynb"] == b"a" and re.search(cause, refusal)


@pytest.mark.parametrize("name", ["work.7z", "work.RAR", "price.ipynb.7z", "work.tar.zst"])
def test_any_other_archive_is_named(tmp_path, name):
    found = read(tmp_path, {name: b"?", "data.csv.gz": b"?"})
    assert found.refused == (f"{name} was left out: only zip and tar archives can be unpacked.",)


def test_a_notebook_that_finder_has_zipped_is_only_a_notebook(tmp_path):
    found = read(tmp_path, {"price.ipynb.zip": zipped({"price.ipynb": "a", "__MACOSX/._price.ipynb": ""})})
    assert (found.files, found.refused) == ({"price.ipynb.zip/price.ipynb": b"a"}, ())


def test_two_files_with_one_path_are_both_read(tmp_path):
    found = read(tmp_path, {"w.zip": zipped({"ü.ipynb": "1", "u\u0308.ipynb": "2"})})
    assert sorted(data for path, data in found.files.items() if path.endswith(".ipynb")) == [b"1", b"2"]


def test_reading_files_does_not_import_nbgrader():
    code = "import sys, autograder.lms.collecting.reading; sys.exit('nbgrader' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
