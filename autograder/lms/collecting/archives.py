"""List the files in a zip or a tar archive, without trusting anything that it says."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from typing import IO, Any, Self, cast

from ...model.limits import MB
from .listing import LINK, ListedFile, decode_path

OUTSIDE = "its path leads outside the folder"
UNUSUAL = "it is compressed in an unusual way; an ordinary zip is needed"
LONGEST_PATH = 1000
SHOWN_OF_A_BAD_PATH = 200

ZIP_ENTRY_SIGNATURE = b"PK\1\2"
ZIP_FLAG_ENCRYPTED = 0x1
ZIP_FLAG_UTF8 = 0x800
ZIP_MODE_SHIFT = 16  # a file's Unix mode is the upper half of its external attributes
ZIP_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile inflates the others without a limit

TAR_SIGNATURE = b"ustar"
TAR_SIGNATURE_OFFSET = 257
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
TAR_KEPT_IN_MEMORY = 16 * MB  # a larger one goes to a temporary file
# Entries that describe the next one. tarfile parses them whole, and slowly.
TAR_HEADER_TYPES = (
    *(tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE),
    *(tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK),
)
LONGEST_TAR_HEADER = 16_384


class TooLargeError(ValueError):
    """An archive holds more than is allowed."""


class _BoundedTarInfo(tarfile.TarInfo):
    """Refuses a header that is far longer than any real one, before tarfile reads it."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        info = super().frombuf(buf, encoding, errors)
        if info.type in TAR_HEADER_TYPES and not 0 <= info.size <= LONGEST_TAR_HEADER:
            raise tarfile.ReadError("one of its headers is too long")
        return info


class Unpacker:
    """Lists archives, all within one allowance. Their files can be opened for as long as `opened` is."""

    def __init__(self, opened: ExitStack, most_files: int, most_mb: float) -> None:
        self.opened = opened
        self.most_mb = most_mb
        self.files_left = most_files
        self.bytes_left = int(most_mb * MB)  # for what has to be copied before it can be listed

    def files_in(self, stream: IO[bytes]) -> Iterator[ListedFile]:
        """The content decides whether it is a zip or a tar. Damage raises, after the files that come before it."""
        start = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        for signature, decompress in DECOMPRESSORS.items():
            if start.startswith(signature):
                return self._tar_files(decompress(stream))
        if start.startswith(TAR_SIGNATURE, TAR_SIGNATURE_OFFSET) and not start.startswith(b"PK\3\4"):
            return self._tar_files(stream)
        return self._zip_files(stream)

    def take_bytes(self, count: int) -> None:
        """Use up some of the allowance, or raise if too little is left."""
        if count > self.bytes_left:
            raise self._too_many_bytes()
        self.bytes_left -= count

    def _take_files(self, count: int) -> None:
        if count > self.files_left:
            raise TooLargeError("it holds too many files")
        self.files_left -= count

    def _too_many_bytes(self) -> TooLargeError:
        return TooLargeError(f"a submission may hold {self.most_mb:g} MB")

    def _zip_files(self, stream: IO[bytes]) -> Iterator[ListedFile]:
        # Counting the entries' signatures is cheap, whereas listing millions of entries is not.
        self._take_files(sum(block.count(ZIP_ENTRY_SIGNATURE) for block in _blocks(stream)))
        archive = self.opened.enter_context(zipfile.ZipFile(stream))
        for info in archive.infolist():
            if not info.filename.endswith(("/", "\\")):
                yield _zip_file(archive, info)

    def _tar_files(self, stream: IO[bytes]) -> Iterator[ListedFile]:
        """A compressed tar can only be read from its start, so it is decompressed once, as far as is allowed."""
        copy = self.opened.enter_context(tempfile.SpooledTemporaryFile(TAR_KEPT_IN_MEMORY))  # noqa: SIM115
        while block := stream.read(min(MB, self.bytes_left)):
            self.take_bytes(len(block))
            copy.write(block)
        is_whole = not stream.read(1)
        copy.seek(0)
        try:
            yield from self._plain_tar_files(copy)
        except tarfile.TarError:
            if is_whole:
                raise
        if not is_whole:
            raise self._too_many_bytes()

    def _plain_tar_files(self, stream: IO[bytes]) -> Iterator[ListedFile]:
        archive = tarfile.TarFile(fileobj=stream, encoding="utf-8", tarinfo=_BoundedTarInfo)
        for member in archive:
            self._take_files(1)
            if member.size < 0 or archive.offset <= member.offset:  # tarfile would go back, and round and round
                raise tarfile.ReadError("it is damaged")
            if not member.isdir():
                yield _tar_file(archive, member)
        # tarfile takes a damaged or missing header for the end. The real end is a block of zeros.
        stream.seek(archive.offset)
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it is cut off or damaged")


def _zip_file(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> ListedFile:
    problem = ""
    if stat.S_ISLNK(info.external_attr >> ZIP_MODE_SHIFT):
        problem = LINK
    elif info.flag_bits & ZIP_FLAG_ENCRYPTED:
        problem = "it is encrypted"
    elif info.compress_type not in ZIP_BOUNDED_METHODS:
        problem = UNUSUAL
    try:
        modified = datetime(*info.date_time).timestamp()
    except ValueError:
        modified = 0
    path, wrong_path = _checked_path(_zip_name(info))
    return ListedFile(path, modified, info.file_size, partial(archive.open, info), wrong_path or problem, info.CRC)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """zipfile reads a name as cp437 unless the zip says otherwise, which macOS and Windows Explorer do not."""
    if info.flag_bits & ZIP_FLAG_UTF8 or info.filename != info.orig_filename:
        return info.filename
    return decode_path(info.filename.encode("cp437"))


def _tar_file(archive: tarfile.TarFile, member: tarfile.TarInfo) -> ListedFile:
    def open_member() -> IO[bytes]:
        return cast(IO[bytes], archive.extractfile(member))

    path, problem = _checked_path(decode_path(member.name.encode(errors="surrogateescape")))
    if not member.isfile():
        problem = problem or LINK
    elif member.issparse():
        problem = problem or UNUSUAL
    checksum = 0  # a tar has none of its own for the content
    if not problem:
        for block in _blocks(open_member()):
            checksum = zlib.crc32(block, checksum)
    return ListedFile(path, member.mtime, member.size, open_member, problem, checksum)


def _checked_path(name: str) -> tuple[str, str]:
    """A name from an archive as a relative path, and what is wrong with it, if anything."""
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    is_absolute = re.match(r"/|[A-Za-z]:/", name)
    if not parts or ".." in parts or is_absolute or "\0" in name:
        return name[:SHOWN_OF_A_BAD_PATH], OUTSIDE
    if len(name) > LONGEST_PATH:
        return name[:SHOWN_OF_A_BAD_PATH], "its path is too long"
    return "/".join(parts), ""


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, MB), b"")
