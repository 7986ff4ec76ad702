"""Reading lines as people save them, and writing files whole or not at all."""

import bz2
import gzip
import hashlib
import json
import lzma
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from renewnat.errors import RenewNATError

OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = OSError, EOFError, lzma.LZMAError, zlib.error


def opener(path: Path) -> Any:
    """A file's name tells its compression."""
    return OPENERS.get(path.suffix.lower(), open)


def decode_lines(stream: IO[bytes], name: object, max_characters: int = 2**30) -> Iterator[str]:
    """Only a line feed ends a line: real corpora hold bare CRs and U+2028 inside sentences."""
    max_bytes = 4 * max_characters + 8  # an endless line is refused before it fills the memory
    for number, line in enumerate(iter(partial(stream.readline, max_bytes), b""), start=1):
        if number == 1 and not line.endswith(b"\n") and b"\r" in line.rstrip():
            raise RenewNATError(f"{name} ends its lines with CR alone. Save it with LF or CRLF.")
        try:
            text = line.decode("utf-8-sig").rstrip("\r\n") if len(line) < max_bytes else None
        except UnicodeDecodeError:
            raise RenewNATError(f"{name}, line {number}: not UTF-8. Save it as UTF-8.") from None
        if number == 1 and b"\0" in line:  # UTF-16 without a BOM can pass for UTF-8
            raise RenewNATError(f"{name}, line 1: not UTF-8 text: it holds a NUL. Is it UTF-16?")
        if text is None or len(text) > max_characters:
            raise RenewNATError(
                f"{name}, line {number}: over {max_characters:,} characters. Split it up."
            )
        yield text


def read_lines(path: Path, max_characters: int = 2**30) -> Iterator[str]:
    with opener(path)(path, "rb") as stream:
        try:
            yield from decode_lines(stream, path, max_characters)
        except DAMAGE as error:
            raise RenewNATError(f"{path} is damaged: {error}") from error


def read_aligned(*paths: Path) -> Iterator[tuple[str, ...]]:
    """Line n of each file, together. Unequal lengths are refused, but for blank last lines."""
    for lines in zip_longest(*map(read_lines, paths)):
        if None not in lines:
            yield lines
        elif any(line and line.strip() for line in lines):
            counts = ", ".join(f"{path} has {sum(1 for _ in read_lines(path))}" for path in paths)
            raise RenewNATError(f"The files must have the same number of lines, but {counts}.")


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must stay what it is even where it leads to a file."""
    return path.exists() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/")))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block succeeds."""
    if _is_stream(path):
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        with scratch.open("rb") as written:  # or a crash of the machine could leave it empty
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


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
    return json.loads(path.read_bytes())


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """A JSON file that users keep from one release to the next."""
    try:
        content = read_json(path)
        found = content["format_version"]
    except (ValueError, KeyError, TypeError):
        raise RenewNATError(f"{path} is damaged, or not RenewNAT's.") from None
    if found != version:
        raise RenewNATError(
            f"{path} has the format version {found}, not {version}. Upgrade RenewNAT."
        )
    return content


def write_json(path: Path, content: Any) -> None:
    write_lines(path, [json.dumps(content, indent=2, ensure_ascii=False)])
