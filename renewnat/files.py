"""Reading lines as people save them, and writing files whole or not at all."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from lzma import LZMAError
from pathlib import Path
from typing import Any

import smart_open

from renewnat.errors import RenewNATError


def decode_lines(stream: Iterable[bytes], name: object) -> Iterator[str]:
    """Only a line feed ends a line: real corpora hold bare CRs and U+2028 inside sentences."""
    for number, line in enumerate(stream, start=1):
        try:
            yield line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise RenewNATError(f"{name}, line {number}: not UTF-8. Save it as UTF-8.") from None


def read_lines(path: Path) -> Iterator[str]:
    with smart_open.open(path, "rb") as stream:  # decompresses by file name
        try:
            yield from decode_lines(stream, path)
        except (OSError, EOFError, LZMAError, zlib.error) as error:
            raise RenewNATError(f"{path} is damaged: {error}") from error


def read_aligned(*paths: Path) -> Iterator[tuple[str, ...]]:
    """Line n of each file, together. Files of unequal length are refused."""
    for lines in zip_longest(*map(read_lines, paths)):
        if None in lines:
            counts = ", ".join(f"{path} has {sum(1 for _ in read_lines(path))}" for path in paths)
            raise RenewNATError(f"The files must have the same number of lines, but {counts}.")
        yield lines


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must stay what it is
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_aligned(source: Path, target: Path, pairs: Iterable[tuple[str, str]]) -> None:
    with (
        replacing(source) as source_partial,
        replacing(target) as target_partial,
        source_partial.open("w", encoding="utf-8", newline="\n") as sources,
        target_partial.open("w", encoding="utf-8", newline="\n") as targets,
    ):
        for source_line, target_line in pairs:
            sources.write(f"{source_line}\n")
            targets.write(f"{target_line}\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, content: Any) -> None:
    write_lines(path, [json.dumps(content, indent=2, ensure_ascii=False)])
