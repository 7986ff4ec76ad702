"""Whether the quotes in a TSV file are text, or a spreadsheet's wrapping.

In doubt they are wrapping, since a sentence that loses its outer quotes is still a good one.
"""

import re
from collections.abc import Iterator
from itertools import islice

from renewnat.stages.data.sources.columns import Columns
from renewnat.stages.data.sources.header import HEAD, Row, is_header
from renewnat.stages.data.sources.text import File

BLOCK = 5000  # lines that are looked at before the first of them is read
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
QUOTED_CELL = re.compile(rf"(?<![^\t\n]) *{QUOTED.pattern} *(?![^\t\r\n])")
NUMBER = re.compile(r"[\d.,+-]*")


class TabbedRows:
    """A file's rows, and what they have shown of its quotes so far."""

    def __init__(self, file: File, columns: Columns) -> None:
        self._file, self._columns = file, columns
        self._wraps_all = file.quotes == "wrapping"
        self._stray = False  # a quote has been seen that no CSV writer would leave
        self._marks = set(',;\r"')  # what a cell may be wrapped for: none has been seen bare
        self._spanning: int | None = None  # the line of a quote that closes in another cell

    def __iter__(self) -> Iterator[Row]:
        lines, first = self._file.lines(table=True), 1
        while block := list(islice(lines, BLOCK)):
            rows = [[cell.strip() for cell in line.split("\t")] for line in block]
            if first == 1:
                self._learn_from_head([row for row in rows[:HEAD] if any(row[1:])])
            self._learn("".join(block), first)
            for number, cells in enumerate(rows, first):
                yield Row(number, [self._text(cell) for cell in cells])
            first += len(block)

    def _learn_from_head(self, head: list[list[str]]) -> None:
        """Every cell is wrapped if the header is, or all the text of the first rows."""
        quoted = [
            [cell.strip('"') for cell in row]
            for row in head
            if all(QUOTED.fullmatch(cell) or NUMBER.fullmatch(cell) for cell in row)
            and any(map(QUOTED.fullmatch, row))
        ]
        if len(quoted) == len(head) > 0 or any(is_header(row, self._columns) for row in quoted):
            self._wraps_all = True

    def _learn(self, text: str, first: int) -> None:
        bare = QUOTED_CELL.sub("", text).replace("\r\n", "\n")
        self._stray |= '"' in bare
        self._marks = {mark for mark in self._marks if mark not in bare}
        for cell in QUOTED_CELL.finditer(text):
            if "\t" in cell[1] or "\n" in cell[1]:
                self._spanning = self._spanning or first + text.count("\n", 0, cell.start())
            elif self._marks.isdisjoint(cell[1]) and not self._wraps_all:
                self._marks.clear()  # wrapped for no reason, so this file's quotes are text

    def _text(self, cell: str) -> str:
        quoted = QUOTED.fullmatch(cell)
        if not quoted or self._file.quotes == "text":
            return cell
        is_doubled = '"' in quoted[1]  # only a CSV writer doubles quotes
        is_needed = not self._stray and not self._marks.isdisjoint(quoted[1])
        if self._wraps_all or is_doubled or is_needed:
            return quoted[1].replace('""', '"')
        return cell

    def check(self) -> None:
        """At the end: a cell with a tab or line break inside has been cut into wrong pairs."""
        if self._spanning and not self._stray and not self._file.quotes:
            raise self._file.error(
                "a quote opens here, and closes after a tab or line break. If it wraps one cell, "
                "set `format: csv`. If it is text, set `quotes: text`.",
                self._spanning,
            )
