"""TSV and CSV: lines to cells."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from renewnat.files import MAX_CHARACTERS
from renewnat.stages.data.sources.columns import Columns
from renewnat.stages.data.sources.header import HEAD, Row, is_header
from renewnat.stages.data.sources.quotes import QUOTED, TabbedRows
from renewnat.stages.data.sources.table import table_pairs
from renewnat.stages.data.sources.text import File, Pairs

DELIMITERS = ",;\t"


def tsv_pairs(file: File, columns: Columns) -> Pairs:
    fix = "Look for a tab or line break in a sentence; if such cells are quoted, set `format: csv`."
    rows = TabbedRows(file, columns)
    yield from table_pairs(file, columns, rows, fix, ragged=True)
    rows.check()


def csv_pairs(file: File, columns: Columns) -> Pairs:
    fix = "Give each row the same cells, and quote those that hold the delimiter."
    return table_pairs(file, columns, _csv_rows(file, columns), fix)


def _csv_rows(file: File, columns: Columns) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))  # bounds an unclosed quote
    lines = file.lines(table=True)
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
