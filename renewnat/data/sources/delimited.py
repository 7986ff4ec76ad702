"""TSV and CSV: lines to cells, and cells to pairs."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from renewnat.data.sources.columns import Columns
from renewnat.data.sources.header import HEAD, Layout, Row, is_header, layout
from renewnat.data.sources.text import File, Pairs

DELIMITERS = ",;\t"
LONGEST_CELL = 2**24  # a bound on what an unclosed quote makes us hold
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def tsv_pairs(file: File, columns: Columns) -> Pairs:
    fix = "Look for a tab or line break in a sentence; if such cells are quoted, set `format: csv`."
    return _pairs(file, columns, _tsv_rows(file, columns), fix, ragged=True)


def csv_pairs(file: File, columns: Columns) -> Pairs:
    fix = "Give each row the same cells, and quote those that hold the delimiter."
    return _pairs(file, columns, _csv_rows(file, columns), fix, ragged=False)


def _tsv_rows(file: File, columns: Columns) -> Iterator[Row]:
    """Quotes are text, but for a cell that a CSV writer has plainly wrapped."""
    rows = ([cell.strip() for cell in line.split("\t")] for line in file.lines())
    head = list(islice(rows, HEAD))
    wraps_all = _wraps_all([cells for cells in head if any(cells[1:])], columns)
    for number, cells in enumerate(chain(head, rows), start=1):
        for position, cell in enumerate(cells):
            if (quoted := QUOTED.fullmatch(cell)) and (wraps_all or '"' in quoted[1]):
                cells[position] = quoted[1].replace('""', '"')
        yield Row(number, cells)


def _wraps_all(head: list[list[str]], columns: Columns) -> bool:
    """Whether the header is in quotes, or every cell of several rows."""
    quoted = [[cell[1:-1] for cell in row] for row in head if all(map(QUOTED.fullmatch, row))]
    return len(quoted) == len(head) > 1 or any(is_header(cells, columns) for cells in quoted)


def _csv_rows(file: File, columns: Columns) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    lines = file.lines()
    head = list(islice(lines, HEAD))
    if head and (declared := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\s]*', head[0], re.IGNORECASE)):
        delimiter, head[0] = declared[1], "\n"
    else:
        delimiter = _delimiter(file, columns, head)
    reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield Row(number, [cell.strip() for cell in cells])
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "a CR outside quotes" if "new-line" in str(error) else "a stray or unclosed quote"
        raise file.error(
            f"{cause}. Put the whole cell in quotes, and double each quote inside it.", number
        ) from None


def _delimiter(file: File, columns: Columns, head: list[str]) -> str:
    """The one that makes a header, or else the only one in the first row."""
    for line in head:
        for delimiter in DELIMITERS:
            if is_header([cell.strip().strip('"') for cell in line.split(delimiter)], columns):
                return delimiter
    for line in QUOTED.sub("", "".join(head)).split("\n"):
        found = [delimiter for delimiter in DELIMITERS if delimiter in line]
        if len(found) > 1:
            raise file.error(
                f"no header names {' and '.join(columns.languages)}, and the first row holds "
                f"{found}. Set `columns`, add a header, or add a first line such as sep=;"
            )
        if found:
            return found[0]
    return ","


def _pairs(file: File, columns: Columns, rows: Iterable[Row], fix: str, ragged: bool) -> Pairs:
    rows = (row for row in rows if any(row.cells))
    head = list(islice(rows, HEAD))
    if not head:
        return
    table = layout(file, columns, head)
    first, second = table.positions
    width = len(table.model)
    for number, cells in chain(head[table.start :], rows):
        if cells == table.header:  # files that were joined repeat it
            continue
        if len(cells) != width and _may_be_shifted(cells, table, ragged):
            raise file.error(f"{width} cells expected, {len(cells)} found. {fix}", number)
        cells += [""] * (width - len(cells))
        yield cells[first], cells[second]


def _may_be_shifted(cells: list[str], table: Layout, ragged: bool) -> bool:
    """Whether a row with too many or too few cells could make a wrong pair."""
    width = len(table.model)
    if len(cells) > width:  # an empty surplus is padding, unless it can be a note pushed aside
        return any(cells[width:]) or width - 1 not in table.positions
    if len(cells) > max(table.positions):
        return any(table.model[len(cells) :])
    # It lacks a side, which is harmless unless it is one line of a quoted cell.
    return not ragged or any(cell.count('"') % 2 for cell in cells)
