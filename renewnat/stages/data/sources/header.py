"""Where a table's pairs start, and in which columns they are."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from babel import Locale, localedata

from renewnat.stages.data.sources.columns import ROLES, Columns, listed
from renewnat.stages.data.sources.text import File

HEAD = 20  # rows in which a header is looked for
# Up to three words, with none of a sentence's punctuation.
LABEL = re.compile(r"[^\s.!?,\"。\uff01\uff1f]*( [^\s.!?,\"。\uff01\uff1f]+){0,2}")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Layout(NamedTuple):
    start: int  # the first row of pairs
    header: list[str] | None
    model: list[str]  # the row that tells how many cells a row has
    positions: list[int]


def is_header(cells: Sequence[str], columns: Columns) -> bool:
    numbers = [wanted for wanted in columns.wanted if isinstance(wanted, int)]
    if len(numbers) == 2:  # any row has such columns: see if they hold the languages' names
        chosen = [cells[number - 1] for number in numbers if number <= len(cells)]
        return all(Columns(columns.languages, {}).candidates(chosen))
    return len(cells) > 1 and all(columns.candidates(cells))


def layout(file: File, columns: Columns, head: Sequence[Row]) -> Layout:
    for index, (line, cells) in enumerate(head):
        if is_header(cells, columns):  # what stands above it is a title
            table = Layout(index + 1, cells, cells, columns.positions(file, cells, line))
            if any(_is_pair(row.cells, table) for row in head[:index]):
                raise file.error("a header, below rows that look like pairs. Move it up.", line)
            return table
    full = [row for row in head if sum(map(bool, row.cells)) > 1]
    if not full:
        raise file.error(
            "only one column. Check `format`, or list two aligned text files.", head[0].line
        )
    line, cells = full[0]
    if all(isinstance(wanted, int) for wanted in columns.wanted):
        positions = columns.positions(file, cells, line)
    else:
        _refuse_unknown_columns(file, columns, full)
        positions = [0, 1]
    # A lone cell is a title, unless it may open a quoted cell of several lines.
    start = next(i for i, row in enumerate(head) if any(row.cells[1:]) or '"' in row.cells[0])
    return Layout(start, None, cells, positions)


def _is_pair(cells: list[str], table: Layout) -> bool:
    return len(cells) == len(table.model) and all(
        cells[position].endswith(tuple(".!?。\uff01\uff1f")) for position in table.positions
    )


def _refuse_unknown_columns(file: File, columns: Columns, rows: Sequence[Row]) -> None:
    """Only for names that say what a column holds. Any other header is just one more pair."""
    if columns.given:
        line, cells = max(rows, key=lambda row: any(columns.candidates(row.cells)))
        raise file.error(columns.problem(cells, columns.candidates(cells).index([])), line)
    names = _language_names(columns.languages)
    ours = {_code(language) for language in columns.languages}
    for line, cells in rows:
        meanings = {_meaning(cell, names) for cell in cells} - {None}
        if len(meanings) > 1 and meanings & ours:  # "Deutsch" beside "German" is a pair
            raise file.error(
                f"{listed(cells)} look like column names, but not "
                f"{' and '.join(columns.languages)}. Rename them in the file. Or set `columns` "
                "to these names, or to numbers from 1 if this row is a pair.",
                line,
            )


def _code(language: str) -> str:
    return re.split("[-_]", language.lower())[0]


def _language_names(languages: Sequence[str]) -> dict[str, str]:
    """The code of each language, by its names in English and in these languages."""
    names = {}
    for language in (*map(_code, languages), "en"):
        if localedata.exists(language):
            for code, name in Locale(language).languages.items():
                names[name.lower()] = _code(code)
    return names


def _meaning(cell: str, names: dict[str, str]) -> str | None:
    """The language or role that a cell names, as "fr", "English text" and "source" do."""
    cell = cell.lower()
    if cell in names.values() or any(cell in role for role in ROLES):
        return cell
    if LABEL.fullmatch(cell):
        for word in re.split(r"[\s_()]", cell):
            if word in names:
                return names[word]
    return None
