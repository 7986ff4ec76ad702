"""The members of a zip or tar archive, as streams. Nothing is unpacked to disk."""

import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from renewnat.errors import RenewNATError
from renewnat.files import DAMAGE, check_unpacked

# zipfile raises the last for a way of packing that it lacks.
BROKEN = *DAMAGE, tarfile.TarError, zipfile.BadZipFile, NotImplementedError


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


def member_names(archive: Path, name: object) -> list[str]:
    """`name` is the archive's, for messages."""
    packed = archive.stat().st_size
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            return [entry.filename for entry in zipped.infolist() if not entry.is_dir()]
    with tarfile.open(archive) as tar:
        return [e.name.removeprefix("./") for e in _tar_files(tar, name, packed) if e.isfile()]


@contextmanager
def open_member(archive: Path, member: str, name: object) -> Iterator[IO[bytes]]:
    packed = archive.stat().st_size
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            checked_size(zipped, name, packed)
            if member in zipped.namelist():
                with zipped.open(member) as stream:
                    yield stream
                return
    else:
        with tarfile.open(archive) as tar:
            for entry in _tar_files(tar, name, packed):
                if entry.name.removeprefix("./") == member and (file := tar.extractfile(entry)):
                    yield file
                    return
    raise RenewNATError(f"{name} has no member {member}.")
