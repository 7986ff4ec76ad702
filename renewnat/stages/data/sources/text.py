"""A source's file as bytes or lines."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from renewnat.config.source import Quotes
from renewnat.errors import RenewNATError
from renewnat.files import CR_ALONE, check_unpacked, decoded, open_bytes
from renewnat.stages.data.unpack import BROKEN, open_member


class Numbered(NamedTuple):
    first: str
    second: str
    number: int  # of its line, row or unit in the file


Pairs = Iterator[Numbered]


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
        """With their endings. A table is more than one line, so there CRs alone are endings too."""
        fix = "Save it as UTF-8, or set `encoding`, such as cp1252, utf-16 or utf-16-le."
        with self.open() as stream:
            lines = decoded(stream, self.name, self.encoding, fix=fix)
            head = list(islice(lines, 2))
            if len(head) == 1 and "\r" in head[0].strip():  # as old Macs write them
                if not table:
                    raise RenewNATError(f"{self.name} {CR_ALONE}")
                head = list(io.StringIO(head[0], newline=None))
            for number, line in enumerate(chain(head, lines), start=1):
                if "\0" in line:
                    raise self.error(f"not {self.encoding} text: it holds a NUL. {fix}", number)
                yield line.lstrip("\N{BYTE ORDER MARK}")  # which a tool may have doubled
