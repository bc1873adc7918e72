"""A repair never costs a point: what a notebook earns from top to bottom in a real kernel, it earns here."""

import copy
import json
import random
import sys

import pytest
from homework import Homework, question
from jupyter_client.manager import start_new_kernel
from ordinary import cell, notebook_of
from support import grade, hand_in, new_cell, scores

from autograder.course.course import Course

FILES = {
    "tool.sh": '#!/bin/sh\necho "tool $1"\n',
    "autograder.py": "OWNER = 'course'",
    "colorsys.py": "FROM_THE_FOLDER = True",  # the standard library comes first
    "rows.csv": "a,b\n1,2\n3,4\n",
}
# Each is an answer and its test. All of them pass in Jupyter.
IDIOMS = {
    "shell_line": ("said = !echo {1 + 1}", "assert said == ['2']"),
    "pipe": ("lines = !echo one | tr a-z A-Z", "assert lines == ['ONE']"),
    "captured_shell": ("%%capture heard\n!echo hello", "assert heard.stdout.strip() == 'hello'"),
    "captured_html": (
        "%%capture drawn\nimport IPython.display as d\nd.display(d.HTML('<i>x</i>'))",
        "assert drawn.outputs[0].data['text/html'] == '<i>x</i>'",
    ),
    "bash_cell": ("%%bash --out greeting\necho hi", "assert greeting == 'hi\\n'"),
    "given_program": ("answer = !./tool.sh a", "assert answer == ['tool a']"),
    "own_program": (
        "open('mine', 'w').write('#!/bin/sh\\necho mine')\n!chmod +x mine\nran = !./mine",
        "assert ran == ['mine']",
    ),
    "python_chmod": (
        "import os, subprocess\nopen('too', 'w').write('#!/bin/sh\\nexit 3')\nos.chmod('too', 0o755)",
        "assert subprocess.run('./too').returncode == 3",
    ),
    "written_module": ("%%writefile shapes.py\nSIDES = 4", "import shapes\nassert shapes.SIDES == 4"),
    "run_script": ("open('job.py', 'w').write('job = 6')\n%run job.py", "assert job == 6"),
    "module_name": ("import autograder", "assert autograder.OWNER == 'course'"),
    "standard_module": ("import colorsys", "assert hasattr(colorsys, 'rgb_to_hsv')"),
    "timed": ("%%time\ntimed = 5", "assert timed == 5"),
    "timeit": ("timing = %timeit -o -q -n1 -r1 pass", "assert timing.loops == 1"),
    "last_error": ("int('x')", "import sys\nassert isinstance(sys.last_value, ValueError)"),
    "last_value": ("6 * 7", "assert _ == 42"),
    "history": ("recalled = 'zebra'", "assert any('zeb' + 'ra' in text for text in In)"),
    "own_source": ("def tiny():\n    return 1", "import inspect\nassert 'return 1' in inspect.getsource(tiny)"),
    "awaited": ("import asyncio\nawaited = await asyncio.sleep(0, 3)", "assert awaited == 3"),
    "stops_at_error": ("kept = 1\nundefined_name\nkept = 2", "assert kept == 1"),
    "input_refused": ("try:\n    age = input()\nexcept Exception:\n    age = 7", "assert age == 7"),
    "input_loop": (
        "def ask():\n    while input() != 'yes':\n        pass\n    return 1\nask()",
        "from unittest import mock\nwith mock.patch('builtins.input', return_value='yes'):\n    assert ask()",
    ),
    "pool": (
        "import multiprocessing as mp\nwith mp.get_context('fork').Pool() as p:\n    sizes = p.map(abs, [-1, -2])",
        "assert sizes == [1, 2]",
    ),
    "shared_value": (
        "import multiprocessing as mp\ncount = mp.Value('i', 3)\nwith count.get_lock():\n    count.value += 1",
        "assert count.value == 4",
    ),
    "thread_pool": ("from multiprocessing.pool import ThreadPool\nsums = ThreadPool(2).map(sum, [[1]])", "assert sums"),
    "moved_file": (
        "import os\nos.makedirs('out', exist_ok=True)\nopen('a', 'w').close()\nos.replace('a', 'out/a')",
        "assert os.listdir('out') == ['a']",
    ),
    "temporary_file": ("import tempfile\nscratch = tempfile.NamedTemporaryFile()", "assert scratch.write(b'x')"),
    "database": ("import sqlite3\ndb = sqlite3.connect('t.db')", "db.execute('create table if not exists t (a)');"),
    "deep_recursion": ("def depth(n):\n    return n and 1 + depth(n - 1)", "assert depth(900) == 900"),
    "folder_listing": ("import os\nhere = os.listdir()", "assert 'rows.csv' in here and '.cache' not in here"),
    "mutated_data": ("prices.sort()\nlowest = prices[0]", "assert lowest == 2"),
    "fresh_data": ("first = prices[0]", "assert first == 9"),
}
WITH_LIBRARIES = {
    "figure": ("import matplotlib.pyplot as plt\nline, = plt.plot([1, 2])", "assert len(line.get_xdata()) == 2"),
    "table": ("import pandas as pd\nrows = pd.read_csv('rows.csv')\nrows", "assert rows.b.sum() == 6"),
    "all_cores": (
        "from sklearn.ensemble import RandomForestRegressor as Forest\n"
        "forest = Forest(3, n_jobs=-1).fit([[0], [1]], [1, 1])",
        "assert forest.predict([[0]]) == 1",
    ),
    "two_jobs": (
        "from sklearn import linear_model, model_selection\nxs = [[n] for n in range(8)]\n"
        "fits = model_selection.cross_val_score(linear_model.LinearRegression(), xs, range(8), cv=2, n_jobs=2)",
        "assert fits.min() > 0.99",
    ),
}
DATA = "prices = [9, 2, 7, 4]"


def homework(root, idioms):
    questions = [item for name, (answer, test) in idioms.items() for item in question(name, answer, test)]
    return Homework(root, [new_cell(DATA) | {"id": "data"}, *questions], files=FILES)


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Gives the ids of the tests that pass when cells are run in order, in a folder with the supporting files."""
    manager, client = start_new_kernel(cwd=tmp_path_factory.mktemp("kernel"))

    def succeeds(code):
        reply = client.execute_interactive(code, allow_stdin=False, stop_on_error=False, output_hook=id, timeout=300)
        return reply["content"]["status"] == "ok"

    def passing(cells):
        folder = tmp_path_factory.mktemp("notebook")
        for name in FILES:
            (folder / name).write_text(FILES[name])
        (folder / "tool.sh").chmod(0o755)
        assert succeeds(
            f"%reset -f\n%cd {folder}\n__import__('sys').modules.pop('shapes', 0)\n__import__('sys').last_value = 0"
        )
        ran = [(item, succeeds(item["source"])) for item in cells if item["cell_type"] == "code"]
        return {item["id"] for item, passed in ran if passed and item["metadata"].get("nbgrader", {}).get("grade")}

    yield passing
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def earning(result):
    return {one.id for one in result.questions if one.score}


@pytest.mark.parametrize("idioms", [IDIOMS, pytest.param(WITH_LIBRARIES, marks=pytest.mark.slow)])
def test_every_idiom_passes_in_both(tmp_path, jupyter, idioms):
    idioms = {name: pair for name, pair in idioms.items() if name != "fresh_data"}
    course = homework(tmp_path, idioms)
    result = course.result(course.solved())
    assert jupyter(course.solved()) == set(idioms)
    assert earning(result) == set(idioms), [one for one in result.questions if not one.score]
    assert not result.needs_attention, result.notes


def tinker(cells, rng):
    """One of the things that students do to a notebook. Tests keep their text, and no test is there twice."""
    at = rng.choice([at for at, item in enumerate(cells) if item["cell_type"] == "code"])
    item, anywhere = cells[at], rng.randrange(len(cells) + 1)
    is_test = item["metadata"].get("nbgrader", {}).get("grade")
    match "move" if is_test else rng.choice(["move", "paste", "retype", "reload", "break", "split", "clobber"]):
        case "move":
            cells.insert(anywhere, cells.pop(at))
        case "paste":
            cells.insert(anywhere, copy.deepcopy(item))
        case "retype":
            cells.insert(anywhere, new_cell(item["source"]))
            item["source"] = rng.choice(["", "raise NotImplementedError()"])
        case "reload":
            cells.insert(anywhere, new_cell(DATA))
        case "break":
            item["source"] += "\nno_such_name\nprices = first = lowest = kept = None"
        case "split":
            cells.insert(at + 1, new_cell(item["source"]))
            item["source"] = "# see below"
        case "clobber":
            cells.insert(anywhere, new_cell("prices = [9, 2]"))


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 150), marks=pytest.mark.slow)])
def test_generated_notebooks_earn_all_that_they_earn_in_a_kernel(tmp_path, jupyter, seeds):
    rescued = 0
    for seed in seeds:
        rng = random.Random(seed)
        stateless = sorted(IDIOMS.keys() - {"history", "pool", "last_value", "mutated_data", "fresh_data"})
        names = [*rng.sample(stateless, 2), "mutated_data", "fresh_data"]
        course = homework(tmp_path / str(seed), {name: IDIOMS[name] for name in names})
        cells = course.solved()
        for _ in range(rng.randint(2, 5)):
            tinker(cells, rng)
        result = course.result(cells)
        assert jupyter(cells) <= earning(result), (seed, [item["source"] for item in cells], result.record())
        rescued += any("just as they were handed in" in note.text for note in result.notes)
    assert rescued  # or the notebooks never needed the promise


def test_a_library_does_not_hide_a_module_of_the_course(tmp_path):
    course = Homework(tmp_path, question("q", "import numpy", "assert numpy.OWN"), files={"numpy.py": "OWN = True"})
    assert earning(course.result(course.solved())) == {"q"}


def test_scikit_learn_may_ask_for_every_core(tmp_path):
    course = homework(tmp_path, WITH_LIBRARIES)
    assert earning(course.result(course.solved())) == set(WITH_LIBRARIES)


def test_a_failing_statement_under_a_timing_magic_does_not_lose_what_follows(tmp_path):
    course = Homework(tmp_path, question("q", "value = 1", "assert value == 1"))
    assert earning(course.result(course.solved(q_answer="# timed\n%%time\nprint(leftover)\nvalue = 1"))) == {"q"}


def test_editing_a_locked_cell_or_a_test_still_gains_nothing(tmp_path):
    course = Homework(tmp_path, [cell("goal", "goal = 5", locked=True), *question("q", "n = 5", "assert n == goal")])
    for cheat in ({"goal": "goal = 4"}, {"q": "assert True"}):
        assert not earning(course.result(course.solved(q_answer="n = 4", **cheat)))


def test_a_cell_with_the_skip_tag_is_not_run_whatever_its_role(tmp_path):
    slow = cell("slow", "n = 0", points=1, solution=True, grade=True)
    slow["metadata"]["tags"] = ["later"]
    prompt, answer, test = question("q", "n = 5", "assert n == 5")
    course = Homework(tmp_path, [prompt, answer, slow, test], "c.ExecutePreprocessor.skip_cells_with_tag = 'later'")
    assert earning(course.result(course.solved())) == {"q"}


@pytest.mark.parametrize("form", ["svg", "pdf", "jpeg", "retina"])
def test_a_figure_reaches_the_marker_in_any_format(tmp_path, form):
    course = Homework(tmp_path, [cell("plot", "pass", points=1, solution=True, grade=True)])
    plot = f"import matplotlib.pyplot as plt\n%config InlineBackend.figure_format = '{form}'\nplt.plot([1, 2]);"
    (shown,) = course.result(course.solved(plot=plot)).notebooks["hw"]
    assert [output.kind[:6] for output in shown.outputs] == ["image/"]


def test_a_figure_is_kept_when_matplotlib_was_not_foreseen(tmp_path):
    course = Homework(tmp_path, [cell("plot", "pass", points=1, solution=True, grade=True)])
    (shown,) = course.result(course.solved(plot="__import__('pylab').plot([1, 2]);")).notebooks["hw"]
    assert [output.kind for output in shown.outputs] == ["image/png"]


def test_an_answer_whose_output_cannot_be_kept_is_flagged(tmp_path):
    course = Homework(tmp_path, [cell("plot", "pass", points=1, solution=True, grade=True)])
    assert course.result(course.solved(plot="from IPython.display import SVG\nSVG('<svg/>')")).needs_attention
    assert not course.result(course.solved(plot="object()")).needs_attention


def test_a_notebook_finds_the_files_that_the_one_before_it_wrote(tmp_path):
    parts = {
        "part1": question("save", "open('n.txt', 'w').write('8')", "assert open('n.txt').read() == '8'"),
        "part2": question("load", "number = int(open('n.txt').read())", "assert number == 8"),
    }
    (tmp_path / "source" / "ps").mkdir(parents=True)
    for name, cells in parts.items():
        (tmp_path / "source" / "ps" / f"{name}.ipynb").write_text(json.dumps(notebook_of(cells)))
        hand_in(tmp_path, "a", notebook_of(cells), f"{name}.ipynb", "ps")
    assert scores(grade(tmp_path, "ps")["a"]) == {"save": 1, "load": 1}


def test_a_linked_folder_can_be_read_and_not_written(tmp_path):
    test = "assert n == 8\nimport os\ntry:\n    os.remove('data/n.txt')\nexcept PermissionError:\n    pass"
    course = Homework(tmp_path, question("q", "n = int(open('data/n.txt').read())", test))
    (tmp_path / "datasets").mkdir()
    (tmp_path / "datasets" / "n.txt").write_text("8")
    (tmp_path / "source" / "hw" / "data").symlink_to("../../datasets")
    assert earning(course.result(course.solved())) == {"q"}
    assert (tmp_path / "datasets" / "n.txt").exists()


def test_a_renamed_notebook_finds_itself_and_a_helper_notebook_that_was_not_handed_in(tmp_path):
    cells = question("q", "%run tools.ipynb\nsize = SIDE", "assert size == 3 and 'SIDE' in open('hw.ipynb').read()")
    course = Homework(
        tmp_path, cells, files={"tools.ipynb": json.dumps(notebook_of([new_cell("SIDE = 3") | {"id": "a"}]))}
    )
    hand_in(tmp_path, "a", notebook_of(course.solved()), "hw (1).ipynb", "hw")
    assert grade(tmp_path, "hw")["a"]["score"] == 1


@pytest.mark.parametrize(
    ("settings", "seconds"),
    [
        ("", 30),
        ("c.ExecutePreprocessor.timeout = None", 600),
        ("c.Execute.timeout = -1", 600),
        ("c.Execute.timeout = 90\nc.ExecutePreprocessor.timeout = 5", 90),
        ("c.Autograde.Execute.timeout = 45", 45),
        ("c.Execute.timeout = 90\nc.Limits.cell_seconds = 4", 4),
        ("import house_rules\nprint('reading')\nc.Execute.timeout = house_rules.SECONDS", 77),
    ],
)
def test_nbgraders_settings_carry_over(tmp_path, capsys, settings, seconds):
    (tmp_path / "nbgrader_config.py").write_text(settings)
    (tmp_path / "house_rules.py").write_text("SECONDS = 77")
    assert Course.open(tmp_path).limits.cell_seconds == seconds
    assert not capsys.readouterr().out
    assert str(tmp_path) not in sys.path
