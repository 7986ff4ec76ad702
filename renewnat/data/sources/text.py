"""A source's file as bytes or lines, and pairs from two aligned text files."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO

from renewnat.errors import RenewNATError
from renewnat.files import DAMAGE, opener

Pairs = Iterator[tuple[str, str]]

# Bad bytes become NUL, so they are found by line, as is UTF-16 that is read as UTF-8.
codecs.register_error("nul", lambda error: ("\0", error.end))


@dataclass(frozen=True)
class File:
    name: str  # as the user wrote it
    path: Path
    encoding: str

    def error(self, problem: str, number: int | None = None, unit: str = "line") -> RenewNATError:
        place = f"{self.name}, {unit} {number}" if number else self.name
        return RenewNATError(f"{place}: {problem}")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with opener(self.path)(self.path, "rb") as stream:
                yield stream
        except DAMAGE as error:
            cause = " ".join(str(getattr(error, "strerror", None) or error).split())
            raise self.error(f"cannot be read ({cause}). Check the path and the file.") from error

    def lines(self) -> Iterator[str]:
        """With their endings. Only a line feed ends a line: sentences hold bare CRs and U+2028."""
        fix = "Save it as UTF-8, or set `encoding`, such as cp1252, utf-16 or utf-16-le."
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self.encoding, errors="nul", newline="\n")
            try:
                head = list(islice(text, 2))
            except UnicodeError:  # utf-16 needs a byte order mark
                raise self.error(f"not {self.encoding} text. {fix}", 1) from None
            for number, line in enumerate(chain(head, text), start=1):
                if "\0" in line:
                    raise self.error(f"not {self.encoding} text, or it holds a NUL. {fix}", number)
                if len(head) == 1 and "\r" in line.strip():
                    raise self.error("its lines end with CR alone. Save it with LF or CRLF.", 1)
                yield line.lstrip("\N{BYTE ORDER MARK}")


def text_pairs(first: File, second: File) -> Pairs:
    for number, lines in enumerate(zip_longest(first.lines(), second.lines()), start=1):
        if not any(line and line.strip() for line in lines):
            continue
        if None in lines:
            longer, shorter = (second, first) if lines[0] is None else (first, second)
            counts = [sum(1 for _ in file.lines()) for file in (longer, shorter)]
            raise longer.error(
                f"it has {counts[0]} lines, but {shorter.name} has {counts[1]}. "
                "Give both one line for each pair.",
                number,
            )
        yield lines
