"""Pairs from an Excel workbook."""

import os
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from renewnat.errors import RenewNATError
from renewnat.stages.data.sources.columns import Columns, listed
from renewnat.stages.data.sources.header import HEAD, LABEL, Row, is_header
from renewnat.stages.data.sources.table import table_pairs
from renewnat.stages.data.sources.text import File, Pairs
from renewnat.stages.data.unpack import checked_size

MAX_BYTES = 2**30  # unpacked. A workbook keeps its texts in one list, which is held whole.
MAX_ROWS = 2**20  # Excel's own limit
COVER_ROWS = 4


class _Converted(str):
    """A cell that Excel has made a date, an amount or an error: what was typed is lost."""

    place: str


def xlsx_pairs(file: File, columns: Columns) -> Pairs:
    for pair in file.in_proportion(table_pairs(file, columns, _rows(file, columns))):
        for cell in pair:
            if isinstance(cell, _Converted):
                raise file.error(
                    f"cell {cell.place} holds {cell}, which is a date, an amount or an error. "
                    "Format it as text, and type it again."
                )
        yield pair


def _rows(file: File, columns: Columns) -> Iterator[Row]:
    import openpyxl  # slow to import

    warnings.filterwarnings("ignore", module="openpyxl")  # of styles and such, which it would lose
    with file.open() as stream:
        try:
            size = checked_size(zipfile.ZipFile(stream), file.name, stream.seek(0, os.SEEK_END))
            if size > MAX_BYTES:
                raise file.error("it unpacks to over 1 GiB. Save it as CSV.")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield from _sheet_rows(file, _chosen(file, columns, sheets))
        except RenewNATError:
            raise
        except Exception as error:  # openpyxl lets through whatever its parsers raise
            cause = " ".join(str(error).split())
            raise file.error(f"not an Excel workbook ({cause}). Save it as .xlsx.") from error


def _chosen(file: File, columns: Columns, sheets: list[Any]) -> Any:
    """The only sheet that may hold pairs."""
    heads = {
        sheet: [row.cells for row in islice(_sheet_rows(file, sheet), HEAD)] for sheet in sheets
    }
    tables = [sheet for sheet in sheets if any(any(cells[1:]) for cells in heads[sheet])]
    named = [sheet for sheet in tables if any(is_header(cells, columns) for cells in heads[sheet])]
    found = tables or sheets[:1]
    if named:
        is_glossary = not any(_sentences(cells) > 1 for cells in heads[named[0]])
        found = [each for each in tables if each in named or _has_pairs(heads[each], is_glossary)]
    if len(found) > 1:
        titles = listed(sheet.title for sheet in found)
        raise file.error(
            f"several sheets may hold pairs: {titles}. Hide all but one, or join them."
        )
    return found[0]


def _has_pairs(head: list[list[str]], beside_glossary: bool) -> bool:
    """Of a sheet without a header. A cover has a few rows, each with a label such as "Author"."""
    rows = [cells for cells in head if sum(map(_has_letters, cells)) > 1]
    if beside_glossary:
        return bool(rows)
    return len(rows) > COVER_ROWS or any(_sentences(cells) > 1 for cells in rows)


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _sentences(cells: list[str]) -> int:
    return sum(not LABEL.fullmatch(cell) for cell in cells if _has_letters(cell))


def _sheet_rows(file: File, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut the table short
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        if number > MAX_ROWS:
            raise file.error(f"it has over {MAX_ROWS:,} rows, which no sheet has. Save it as CSV.")
        if any(texts := ["" if cell.value is None else _text(cell) for cell in cells]):
            yield Row(number, texts)


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    if cell.data_type == "s":
        # Its escapes are UTF-16's units, of which an emoji takes two.
        return unescape(cell.value).encode("utf-16", "surrogatepass").decode("utf-16").strip()
    if cell.data_type == "b":
        return str(cell.value).upper()
    if cell.data_type == "n" and cell.number_format in ("General", "@", "0"):
        return str(cell.value)
    converted = _Converted(cell.value)
    converted.place = cell.coordinate
    return converted
