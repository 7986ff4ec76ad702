"""The rows of each table and figure, and the runs that fill them."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.methods import BASE_MODELS, BaseModelName
from renewnat.config.runs import Direction, Run
from renewnat.errors import RenewNATError
from renewnat.study.grid import Grid

TEACHER, BASELINE = "Transformer teacher (raw text)", "Transformer w/ KD"


class Row(Settings):
    label: str
    direction: str
    runs: tuple[str, ...]  # by name, one for each seed
    system: str  # how they decode: beam, torch, torch-npd or torch-draft
    base: str | None = None  # the label of the row that it is tested against


def _row(label: str, runs: list[Run], system: str = "torch", base: str | None = None) -> Row:
    names = tuple(run.name for run in runs)
    return Row(label=label, direction=runs[0].direction.name, runs=names, system=system, base=base)


def table1(grid: Grid, direction: Direction) -> Iterator[Row]:
    decoding = grid.config.decoding
    ranker = ", ranked by the teacher" if decoding.ranker == "teacher" else ""
    npd = f" w/ NPD (m={decoding.length_beam}{ranker})"
    if direction.name not in grid.config.distilled:
        yield _row(TEACHER, [grid.teacher(direction)], "beam")
    if grid.config.train_baseline:
        yield _row(BASELINE, grid.baseline(direction), "beam")
    for name in grid.config.base_models:
        base, plain, renewing = (
            BASE_MODELS[name].label,
            grid.nat(direction, name, k=0),
            grid.nat(direction, name),
        )
        decodings = {"torch": ""} | ({} if BASE_MODELS[name].blanks else {"torch-npd": npd})
        for system, suffix in decodings.items():
            yield _row(base + suffix, plain, system)
        for system, suffix in decodings.items() if renewing != plain else ():
            yield _row(f"{base} + RenewNAT{suffix}", renewing, system, base=base + suffix)


def _renewing(grid: Grid, direction: Direction, name: BaseModelName, **variant: Any) -> list[Run]:
    runs = grid.nat(direction, name, **variant)
    if not runs[0].renews:
        preset = grid.config.corpora[direction.corpus].preset
        raise RenewNATError(
            f"presets.{preset}.nat.network.renew_layers: Tables 3-5 and the figures need K > 0. "
            "Raise it, or set those artifacts to null."
        )
    return runs


def _ablation(
    grid: Grid, direction: Direction, variants: dict[str, dict[str, Any]], raw: bool = False
) -> Iterator[Row]:
    """The base model, and RenewNAT on it in each variant."""
    name = grid.config.ablations.base_model
    base = BASE_MODELS[name].label
    yield _row(base, grid.nat(direction, name, k=0, raw=raw))
    for suffix, variant in variants.items():
        runs = _renewing(grid, direction, name, raw=raw, **variant)
        yield _row(f"{base} + RenewNAT{suffix}", runs, base=base)


def table2(grid: Grid, direction: Direction) -> Iterator[Row]:
    variants = {f" (N={n}, K={k})": {"n": n, "k": k} for n, k in grid.config.ablations.layers}
    return _ablation(grid, direction, variants)


def table3(grid: Grid, direction: Direction) -> Iterator[Row]:
    strategies = grid.config.ablations.strategies
    variants = {f" w/ {name.replace('_', ' ')}": {"strategy": name} for name in strategies}
    return _ablation(grid, direction, variants)


def table4(grid: Grid, direction: Direction) -> Iterator[Row]:
    base, renewing = _ablation(grid, direction, {"": {}})
    yield from (
        base,
        renewing,
        renewing.but(label=f"{renewing.label} w/o MLM", system="torch-draft"),
    )


def table5(grid: Grid, direction: Direction) -> Iterator[Row]:
    return _ablation(grid, direction, {"": {}}, raw=True)


def figure2(grid: Grid, direction: Direction) -> Iterator[Row]:
    for name in grid.config.ablations.swept:
        yield _row(f"{BASE_MODELS[name].label} + RenewNAT", _renewing(grid, direction, name))


def figure3(grid: Grid, direction: Direction) -> Iterator[Row]:
    return _ablation(grid, direction, {"": {}})


def _named(grid: Grid, direction: Direction, name: str) -> Row:
    if name in grid.config.variants:
        return _row(grid.config.variants[name].label or name, grid.variant(direction, name))
    if name == "teacher":
        return _row(TEACHER, [grid.teacher(direction)], "beam")
    if name == "transformer":
        return _row(BASELINE, grid.baseline(direction), "beam")
    base = name.removesuffix("+renewnat")
    if base == name:
        return _row(BASE_MODELS[base].label, grid.nat(direction, base, k=0))
    return _row(f"{BASE_MODELS[base].label} + RenewNAT", _renewing(grid, direction, base))


def own_table(grid: Grid, direction: Direction, name: str) -> Iterator[Row]:
    table = grid.config.tables[name]
    rows = {key: _named(grid, direction, key) for key in table.rows}
    if len({row.label for row in rows.values()}) < len(rows):
        raise RenewNATError(f"tables.{name}: two rows have the same label.")
    for (one, row), (other, twin) in combinations(rows.items(), 2):
        if row.runs == twin.runs:
            raise RenewNATError(
                f"tables.{name}: {one} and {other} are the same run. An override counts only if "
                "the base model or the strategy uses it."
            )
    for key, row in rows.items():
        yield row if key == table.baseline else row.but(base=rows[table.baseline].label)


ARTIFACTS: dict[str, Callable[[Grid, Direction], Iterator[Row]]] = {
    rows.__name__: rows for rows in (table1, table2, table3, table4, table5, figure2, figure3)
}
WITH_COMET = ("table4", "table5")
