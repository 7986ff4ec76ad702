"""The members of a zip or tar archive, as streams. Nothing is unpacked to disk."""

import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from renewnat.errors import RenewNATError
from renewnat.files import DAMAGE, check_unpacked, open_zstd

# zipfile raises the last for a way of packing that it lacks.
BROKEN = *DAMAGE, tarfile.TarError, zipfile.BadZipFile, NotImplementedError
ZIP_STARTS = b"PK\3\4", b"PK\5\6"  # of a first member, and of an empty zip
ZSTD_START = b"\x28\xb5\x2f\xfd"


def checked_size(zipped: zipfile.ZipFile, name: object, packed: int) -> int:
    """The size unpacked, by the archive's own account: zipfile reads no member beyond it."""
    for entry in zipped.infolist():
        if entry.flag_bits & 1:
            raise RenewNATError(f"{name}: it needs a password. Unpack it first.")
        check_unpacked(name, entry.file_size, entry.compress_size)
    size = sum(entry.file_size for entry in zipped.infolist())
    check_unpacked(name, size, packed)
    return size


def _tar_files(tar: tarfile.TarFile, name: object, packed: int) -> Iterator[tarfile.TarInfo]:
    size = 0
    for entry in tar:  # each header comes before its content, so that is never unpacked in vain
        size += tarfile.BLOCKSIZE + entry.size
        check_unpacked(name, size, packed)
        if not entry.isdir():
            yield entry


@contextmanager
def _opened(archive: Path) -> Iterator[zipfile.ZipFile | tarfile.TarFile]:
    """By its first bytes, as a download keeps no name."""
    with ExitStack() as stack:
        stream = stack.enter_context(archive.open("rb"))
        start = stream.peek(4)
        if start.startswith(ZIP_STARTS):
            if not zipfile.is_zipfile(stream):
                raise zipfile.BadZipFile("the zip is cut short: it lacks its list of members")
            yield stack.enter_context(zipfile.ZipFile(stream))
            return
        if start.startswith(ZSTD_START):  # tarfile knows the other compressions itself
            stream = stack.enter_context(open_zstd(stream, "rb"))
        try:
            tar = stack.enter_context(tarfile.open(fileobj=stream))
        except tarfile.ReadError:
            raise tarfile.ReadError("it is no zip or tar archive, or is cut short") from None
        yield tar


def member_names(archive: Path, name: object) -> list[str]:
    """`name` is the archive's, for messages."""
    packed = archive.stat().st_size
    with _opened(archive) as opened:
        if isinstance(opened, zipfile.ZipFile):
            return [entry.filename for entry in opened.infolist() if not entry.is_dir()]
        names = [e.name.removeprefix("./") for e in _tar_files(opened, name, packed) if e.isfile()]
        opened.fileobj.read(2**20)  # past its padding, where a compression's checksum is tested
        return names


@contextmanager
def open_member(archive: Path, member: str, name: object) -> Iterator[IO[bytes]]:
    packed = archive.stat().st_size
    with _opened(archive) as opened:
        if isinstance(opened, zipfile.ZipFile):
            checked_size(opened, name, packed)
            if member in opened.namelist():
                with opened.open(member) as stream:
                    yield stream
                return
        else:
            for entry in _tar_files(opened, name, packed):
                if entry.name.removeprefix("./") == member and (file := opened.extractfile(entry)):
                    yield file
                    return
    raise RenewNATError(f"{name} has no member {member}.")
