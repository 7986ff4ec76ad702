"""Rows of cells to pairs."""

from collections.abc import Iterable
from itertools import chain, islice

from renewnat.stages.data.sources.columns import Columns
from renewnat.stages.data.sources.header import HEAD, Layout, Row, layout
from renewnat.stages.data.sources.text import File, Numbered, Pairs


def table_pairs(
    file: File, columns: Columns, rows: Iterable[Row], fix: str | None = None, ragged: bool = False
) -> Pairs:
    """`fix` is the advice for a row of the wrong width, in a format whose cells can shift."""
    rows = (row for row in rows if any(row.cells))
    head = list(islice(rows, HEAD))
    if not head:
        return
    table = layout(file, columns, head)
    first, second = table.positions
    width = len(table.model)

    def pairs() -> Pairs:
        for number, cells in chain(head[table.start :], rows):
            if cells == table.header:  # files that were joined repeat it
                continue
            if fix and len(cells) != width and _may_be_shifted(cells, table, ragged):
                raise file.error(f"{width} cells expected, {len(cells)} found. {fix}", number)
            cells += [""] * (width - len(cells))
            yield Numbered(cells[first], cells[second], number)

    yield from columns.checked(file, pairs(), table.header or range(1, width + 1), table.positions)


def _may_be_shifted(cells: list[str], table: Layout, ragged: bool) -> bool:
    """Whether a row with too many or too few cells could make a wrong pair."""
    width = len(table.model)
    if len(cells) > width:  # an empty surplus is padding, unless it can be a note pushed aside
        return any(cells[width:]) or width - 1 not in table.positions
    if len(cells) > max(table.positions):
        return any(table.model[len(cells) :])
    # It lacks a side, which is harmless unless it is one line of a quoted cell.
    return not ragged or any(cell.count('"') % 2 for cell in cells)
