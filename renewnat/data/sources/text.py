"""A source's file as bytes or lines."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from renewnat.config.source import Quotes
from renewnat.data.unpack import BROKEN, open_member
from renewnat.errors import RenewNATError
from renewnat.files import MAX_CHARACTERS, check_unpacked, open_bytes


class Numbered(NamedTuple):
    first: str
    second: str
    number: int  # of its line, row or unit in the file


Pairs = Iterator[Numbered]

# Bad bytes become NUL, so they are found by line, as is UTF-16 that is read as UTF-8.
codecs.register_error("nul", lambda error: ("\0", error.end))


@dataclass(frozen=True)
class File:
    name: str  # as the user wrote it
    path: Path
    encoding: str
    member: str | None = None  # of the archive at `path`
    quotes: Quotes | None = None
    trusted: bool = False

    def error(self, problem: str, number: int | None = None, unit: str = "line") -> RenewNATError:
        place = f"{self.name}, {unit} {number}" if number else self.name
        return RenewNATError(f"{place}: {problem}")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except BROKEN as error:
            cause = " ".join(str(getattr(error, "strerror", None) or error).split())
            raise self.error(f"cannot be read ({cause}). Check the path and the file.") from error

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.member:
            opened = open_member(self.path, self.member, self.name)
        else:
            opened = open_bytes(self.path, self.name)
        with self.explained(), opened as stream:
            yield stream

    def in_proportion(self, pairs: Pairs) -> Pairs:
        """For the formats that store a text once, however often it occurs."""
        with self.explained():
            size, packed = 0, self.path.stat().st_size
        for pair in pairs:
            size += len(pair.first) + len(pair.second)
            check_unpacked(self.name, size, packed)
            yield pair

    def lines(self, table: bool = False) -> Iterator[str]:
        """With their endings. Only a line feed ends a line: sentences hold bare CRs and U+2028.

        But a table is more than one line, so there CRs alone are endings, as old Macs write them.
        """
        fix = "Save it as UTF-8, or set `encoding`, such as cp1252, utf-16 or utf-16-le."
        with self.open() as stream:
            text = io.TextIOWrapper(stream, self.encoding, errors="nul", newline="\n")
            lines = iter(partial(text.readline, MAX_CHARACTERS), "")
            try:
                head = list(islice(lines, 2))
            except UnicodeError:  # utf-16 needs a byte order mark
                raise self.error(f"not {self.encoding} text. {fix}", 1) from None
            whole = len(head) == 1
            if head and "\r" in head[0].strip() and (whole or len(head[0]) == MAX_CHARACTERS):
                if not (table and whole):
                    raise self.error("its lines end with CR alone. Save it with LF or CRLF.", 1)
                head = [*io.StringIO(head[0], newline=None)]
            for number, line in enumerate(chain(head, lines), start=1):
                if "\0" in line:
                    raise self.error(f"not {self.encoding} text, or it holds a NUL. {fix}", number)
                if len(line) == MAX_CHARACTERS:
                    raise self.error(f"over {MAX_CHARACTERS:,} characters. Split it up.", number)
                yield line.lstrip("\N{BYTE ORDER MARK}")
