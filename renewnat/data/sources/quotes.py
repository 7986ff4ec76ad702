"""Whether the quotes in a TSV file are text, or a spreadsheet's wrapping. Only the file tells."""

import re
from collections.abc import Iterator
from itertools import islice

from renewnat.data.notice import warn
from renewnat.data.sources.columns import Columns
from renewnat.data.sources.header import HEAD, Row, is_header
from renewnat.data.sources.text import File

BLOCK = 5000  # lines that are looked at before the first of them is read
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
QUOTED_CELL = re.compile(rf"(?<![^\t\n]) *{QUOTED.pattern} *(?![^\t\r\n])")
NUMBER = re.compile(r"[\d.,+-]*")


class TabbedRows:
    def __init__(self, file: File, columns: Columns) -> None:
        self._file, self._columns = file, columns
        self._wraps_all = False
        self._stray = False  # a quote has been seen that no CSV writer would leave
        self._marks = set(',;\r"')  # what a cell may be wrapped for: none has been seen bare
        self._spanning: int | None = None  # the line of a quote that closes in another cell
        self._warned = False

    def __iter__(self) -> Iterator[Row]:
        lines, first = self._file.lines(table=True), 1
        while block := list(islice(lines, BLOCK)):
            rows = [[cell.strip(" \r\n") for cell in line.split("\t")] for line in block]
            if first == 1:
                self._wraps_all = self._all_wrapped([row for row in rows[:HEAD] if any(row[1:])])
            self._learn("".join(block), first)
            for number, cells in enumerate(rows, first):
                yield Row(number, [self._text(cell.strip(), number) for cell in cells])
            first += len(block)

    def check(self) -> None:
        """At the end, when it is known whether any quote is plainly text."""
        if self._spanning and not self._stray:
            raise self._file.error(
                "a quote opens here, and closes after a tab or line break. If it wraps one cell, "
                "set `format: csv`. If it is text, close it in the same cell.",
                self._spanning,
            )

    def _all_wrapped(self, head: list[list[str]]) -> bool:
        """Whether the header is in quotes, or all the text of the first rows."""
        quoted = [
            [cell.strip('"') for cell in row]
            for row in head
            if all(QUOTED.fullmatch(cell) or NUMBER.fullmatch(cell) for cell in row)
            and any(map(QUOTED.fullmatch, row))
        ]
        if len(quoted) == len(head) == 1 and not is_header(quoted[0], self._columns):
            warn(f"{self._file.name}: the quotes around its cells are not read as text.")
        return len(quoted) == len(head) > 0 or any(is_header(row, self._columns) for row in quoted)

    def _learn(self, text: str, first: int) -> None:
        bare = QUOTED_CELL.sub("", text).replace("\r\n", "\n")
        self._stray |= '"' in bare
        self._marks = {mark for mark in self._marks if mark not in bare}
        for cell in QUOTED_CELL.finditer(text):
            if "\t" in cell[1] or "\n" in cell[1]:
                self._spanning = self._spanning or first + text.count("\n", 0, cell.start())
            elif self._marks.isdisjoint(cell[1]) and not self._wraps_all:
                self._marks.clear()  # wrapped for no reason, so this file's quotes are text

    def _text(self, cell: str, number: int) -> str:
        if not (cell.startswith('"') and (quoted := QUOTED.fullmatch(cell))):
            return cell
        if self._wraps_all or '"' in quoted[1]:
            return quoted[1].replace('""', '"')
        if self._stray or self._marks.isdisjoint(quoted[1]):
            return cell
        if not self._warned:
            self._warned = True
            warn(
                f"{self._file.name}, line {number}: only cells with a comma or the like are in "
                "quotes, as a spreadsheet saves them, so these quotes are not read as text. "
                "`format: csv` does the same without this warning."
            )
        return quoted[1]
