"""Reading lines as people save them, and writing files whole or not at all."""

import bz2
import codecs
import glob
import gzip
import hashlib
import io
import json
import lzma
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any

from renewnat.errors import RenewNATError

DAMAGE = OSError, EOFError, lzma.LZMAError, zlib.error
# Text packs to about a quarter of its size, and the wordiest XML to a fiftieth.
MAX_RATIO, ANY_RATIO_BELOW = 200, 2**25
MAX_CHARACTERS = 2**24  # of a line, which is held whole
MAX_DEPTH = 100  # of JSON: far more than ours has, and far less than would exhaust the stack
CR_ALONE = "ends its lines with CR alone. Save it with LF or CRLF."

# No text decodes to a lone surrogate. So it can mark bad bytes, which are then found by line.
BAD_BYTES = "\ud800"
codecs.register_error("marked", lambda error: (BAD_BYTES, error.end))


@contextmanager
def open_zstd(file: Any, mode: Any, **options: Any) -> Iterator[Any]:
    try:  # here, since translating does not need it
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError:
        raise RenewNATError("A .zst file needs `pip install backports.zstd`.") from None
    try:
        with zstd.open(file, mode, **options) as stream:
            yield stream
    except zstd.ZstdError as error:
        raise OSError(str(error)) from error


OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": open_zstd}


def opener(path: Path) -> Any:
    """A file's name tells its compression."""
    return OPENERS.get(path.suffix.lower(), open)


def check_unpacked(name: object, unpacked: int, packed: int) -> None:
    if unpacked >= ANY_RATIO_BELOW and unpacked > MAX_RATIO * packed:
        raise RenewNATError(
            f"{name}: it unpacks to over {MAX_RATIO} times its size, which no corpus does. "
            "If you trust it, give its content as plain text."
        )


class _Unpacking(io.RawIOBase):
    """A decompressor's output, for as long as it stays in proportion to its input."""

    def __init__(self, name: object, stream: io.BufferedIOBase, packed: IO[bytes]) -> None:
        self._name, self._stream, self._packed = name, stream, packed

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._packed.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        if self.seekable():
            check_unpacked(self._name, self._stream.tell(), self._packed.tell())
        return count


@contextmanager
def open_bytes(path: Path, name: object) -> Iterator[IO[bytes]]:
    """The file's content, decompressed if its suffix says so."""
    with path.open("rb") as packed:
        if opener(path) is open:
            yield packed
            return
        with opener(path)(packed, "rb") as stream:
            reader = io.BufferedReader(_Unpacking(name, stream, packed), ANY_RATIO_BELOW)
            reader.peek()  # fills the buffer, so an endless file is refused before its first line
            yield reader


def decoded(
    stream: IO[bytes],
    name: object,
    encoding: str = "UTF-8",
    max_characters: int = MAX_CHARACTERS,
    fix: str = "Save it as UTF-8.",
) -> Iterator[str]:
    """The lines with their endings, and without byte order marks.

    Only a line feed ends a line: real corpora hold bare CRs and U+2028 inside sentences.
    """
    text = io.TextIOWrapper(stream, encoding, errors="marked", newline="\n")
    # An endless line is refused before it fills the memory. A BOM and an ending do not count.
    lines = iter(partial(text.readline, max_characters + 3), "")
    try:
        for number, found in enumerate(lines, start=1):
            line = found.removeprefix("\N{BYTE ORDER MARK}")
            if BAD_BYTES in line:
                raise RenewNATError(f"{name}, line {number}: not {encoding} text. {fix}")
            if number == 1 and "\0" in line:  # UTF-16 without a BOM can pass for UTF-8
                raise RenewNATError(f"{name}, line 1: not {encoding} text: it holds a NUL. {fix}")
            if len(line.removesuffix("\n").removesuffix("\r")) > max_characters:
                if number == 1 and "\r" in line.strip():
                    raise RenewNATError(f"{name} {CR_ALONE}")
                raise RenewNATError(
                    f"{name}, line {number}: over {max_characters:,} characters. Split it up."
                )
            yield line
    except UnicodeError:  # utf-16 needs a byte order mark
        raise RenewNATError(f"{name}, line 1: not {encoding} text. {fix}") from None
    finally:
        if not stream.closed:
            text.detach()  # or it would close the caller's stream


def plain_lines(
    stream: IO[bytes], name: object, max_characters: int = MAX_CHARACTERS
) -> Iterator[str]:
    """Of UTF-8, without their endings. It reads no line ahead, so a pipe's come at once."""
    for number, line in enumerate(decoded(stream, name, max_characters=max_characters), start=1):
        if number == 1 and not line.endswith("\n") and "\r" in line.rstrip():
            raise RenewNATError(f"{name} {CR_ALONE}")
        yield line.rstrip("\r\n")


def read_lines(path: Path, max_characters: int = MAX_CHARACTERS) -> Iterator[str]:
    try:
        with open_bytes(path, path) as stream:
            yield from plain_lines(stream, path, max_characters)
    except DAMAGE as error:
        if getattr(error, "filename", None):  # it could not be opened, and the error says so
            raise
        raise RenewNATError(f"{path} is damaged: {error}") from error


def in_step(
    streams: Sequence[Iterator[str]], unequal: Callable[[list[int]], Exception]
) -> Iterator[tuple[str, ...]]:
    """Line n of each stream, together. They are counted as they pass: a pipe is read only once."""
    whole, rows = 0, zip_longest(*streams)
    for lines in rows:
        if None in lines:
            break
        whole += 1
        yield lines
    else:
        return
    counts, blank = [whole] * len(streams), True
    for rest in chain([lines], rows):
        counts = [count + (line is not None) for count, line in zip(counts, rest, strict=True)]
        blank = blank and not any(line and line.strip() for line in rest)
    if not blank:
        raise unequal(counts)


def read_aligned(*paths: Path) -> Iterator[tuple[str, ...]]:
    """Line n of each file, together. Unequal lengths are refused, but for blank last lines."""

    def unequal(counts: list[int]) -> RenewNATError:
        found = ", ".join(f"{path} has {n}" for path, n in zip(paths, counts, strict=True))
        return RenewNATError(f"The files must have the same number of lines, but {found}.")

    return in_step([read_lines(path) for path in paths], unequal)


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must stay what it is even where it leads to a file."""
    return path.exists() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/")))


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def _owning(scratch: Path, wait: bool = True) -> Iterator[None]:
    """Marks `scratch` as in use, and removes it at the end.

    The mark is a lock on a file beside it: that ends with its process, and other nodes see it.
    """
    from filelock import FileLock  # slow to import, and a Translator writes nothing

    marker = scratch.with_name(f"{scratch.name}.lock")
    with FileLock(marker, blocking=wait):
        try:
            yield
        finally:
            _remove(scratch)
            _remove(marker)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block succeeds."""
    if _is_stream(path):
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    _remove_abandoned(path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.partial*"))
    with _owning(scratch):
        if path.exists():  # which may be private, so its successor is so from its first byte
            scratch.touch(mode=0o600)
        yield scratch
        with scratch.open("rb") as written:  # or a crash of the machine could leave it empty
            os.fsync(written.fileno())
        _copy_access(path, scratch)
        scratch.replace(path)


def _copy_access(old: Path, new: Path) -> None:
    with suppress(OSError):  # there may be no old file, and only its members can give a group
        os.chown(new, -1, old.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(old, new)


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Like `replacing`. The block makes the scratch folder."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = folder.with_name(f".{folder.name}.partial")
    with _owning(scratch):
        _remove(scratch)
        yield scratch
        shutil.rmtree(folder, ignore_errors=True)
        scratch.rename(folder)


def remove_partials(folder: Path) -> None:
    """Deletes the scratch files and folders of killed processes, at any depth."""
    _remove_abandoned(folder.rglob(".*.partial*"))


def _remove_abandoned(found: Iterable[Path]) -> None:
    for path in list(found):
        scratch = path.with_name(path.name.removesuffix(".lock"))
        if scratch.suffix == ".partial":
            with suppress(OSError), _owning(scratch, wait=False):
                pass


def write_aligned(paths: Sequence[Path], rows: Iterable[Sequence[str]]) -> int:
    """Each row's lines, one to each file. Returns the number of rows."""
    count = 0
    with ExitStack() as stack:
        files = []
        for path in paths:
            scratch, mode = stack.enter_context(replacing(path)), "at" if _is_stream(path) else "wt"
            files.append(
                stack.enter_context(opener(path)(scratch, mode, encoding="utf-8", newline="\n"))
            )
        for row in rows:
            count += 1
            for file, line in zip(files, row, strict=True):
                file.write(f"{line}\n")
    return count


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_aligned([path], ([line] for line in lines))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    too_deep = RenewNATError(
        f"{path} is damaged, or not RenewNAT's: it is nested over {MAX_DEPTH} levels deep. "
        "Get the file again."
    )
    try:
        content = json.loads(path.read_bytes())
    except RecursionError:
        raise too_deep from None
    level = [content]
    for _ in range(MAX_DEPTH):
        level = [inner for outer in level for inner in _containers_in(outer)]
    if level:
        raise too_deep
    return content


def _containers_in(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return []
    return [each for each in value if isinstance(each, dict | list)]


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """A JSON file that users keep from one release to the next."""
    try:
        content = read_json(path)
        found = content["format_version"]
    except (ValueError, KeyError, TypeError):
        raise RenewNATError(f"{path} is damaged, or not RenewNAT's.") from None
    if found not in range(1, version + 1):
        raise RenewNATError(
            f"{path} has the format version {found!r}, not {version}. Upgrade RenewNAT."
        )
    return content


def write_json(path: Path, content: Any) -> None:
    write_lines(path, [json.dumps(content, indent=2, ensure_ascii=False)])
