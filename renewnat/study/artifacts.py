"""The rows of each table and figure, and the runs that fill them."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

from renewnat.config.decoding import Decoding
from renewnat.config.manifest import BASELINE, Row
from renewnat.config.methods import BASE_MODELS
from renewnat.config.runs import Direction
from renewnat.errors import RenewNATError
from renewnat.study.grid import Grid
from renewnat.study.rows import named_rows, renewing_runs, usual_row


def table1(grid: Grid, direction: Direction) -> Iterator[Row]:
    decoding = grid.config.decoding
    ranker = ", ranked by the teacher" if decoding.ranker == "teacher" else ""
    npd = f" w/ NPD (m={decoding.length_beam}{ranker})"
    if direction.name in grid.config.pretrained or direction.name not in grid.config.distilled:
        yield from named_rows(grid, direction, "teacher")
    if grid.config.train_baseline:
        yield usual_row(grid, BASELINE, grid.baseline(direction))
    for name in grid.config.base_models:
        base = BASE_MODELS[name].label
        plain, renewing = grid.nat(direction, name, k=0), grid.nat(direction, name)
        decodings = {"torch": ""} | ({"torch-npd": npd} if plain[0].has_npd else {})
        for system, suffix in decodings.items():
            yield usual_row(grid, base + suffix, plain, system)
        for system, suffix in decodings.items() if renewing != plain else ():
            yield usual_row(
                grid, f"{base} + RenewNAT{suffix}", renewing, system, base=base + suffix
            )


def _ablation(
    grid: Grid,
    direction: Direction,
    variants: dict[str, dict[str, Any]],
    raw: bool = False,
    seeds: tuple[int, ...] | None = None,
) -> Iterator[Row]:
    """The base model, and RenewNAT on it in each variant."""
    name = grid.config.ablations.base_model
    base, raw = BASE_MODELS[name].label, raw or grid.config.ablations.raw
    yield usual_row(grid, base, grid.nat(direction, name, raw, seeds, k=0))
    for suffix, variant in variants.items():
        runs = renewing_runs(grid, grid.nat(direction, name, raw, seeds, **variant))
        yield usual_row(grid, f"{base} + RenewNAT{suffix}", runs, base=base)


def table2(grid: Grid, direction: Direction) -> Iterator[Row]:
    variants = {f" (N={n}, K={k})": {"n": n, "k": k} for n, k in grid.config.ablations.layers}
    return _ablation(grid, direction, variants, seeds=grid.config.ablations.seeds)


def table3(grid: Grid, direction: Direction) -> Iterator[Row]:
    strategies = grid.config.ablations.strategies
    variants = {f" w/ {name.replace('_', ' ')}": {"strategy": name} for name in strategies}
    return _ablation(grid, direction, variants, seeds=grid.config.ablations.seeds)


def table4(grid: Grid, direction: Direction) -> Iterator[Row]:
    base, renewing = _ablation(grid, direction, {"": {}})
    draft = {"system": "torch-draft", "decoding": Decoding(passes=0)}
    yield from (base, renewing, renewing.but(label=f"{renewing.label} w/o MLM", **draft))


def table5(grid: Grid, direction: Direction) -> Iterator[Row]:
    return _ablation(grid, direction, {"": {}}, raw=True, seeds=grid.config.ablations.seeds)


def figure2(grid: Grid, direction: Direction) -> Iterator[Row]:
    rows = []
    for name in grid.config.ablations.swept:
        runs = renewing_runs(grid, grid.nat(direction, name, raw=grid.config.ablations.raw))
        rows.append(usual_row(grid, f"{BASE_MODELS[name].label} + RenewNAT", runs))
    for row in _joined(grid, direction, rows, "figure2_rows"):
        if row.is_external:
            raise RenewNATError(
                f"ablations.figure2_rows: Figure 2 is on the validation set, and {row.key} has "
                "only translations of the test set."
            )
        yield row


def figure3(grid: Grid, direction: Direction) -> Iterator[Row]:
    base, *others = _joined(
        grid, direction, list(_ablation(grid, direction, {"": {}})), "figure3_rows"
    )
    yield base
    for row in others:
        yield row.but(base=base.label)


def _joined(grid: Grid, direction: Direction, rows: list[Row], setting: str) -> list[Row]:
    """A figure's own rows, and those that the config adds, unless it has them already."""
    for key in getattr(grid.config.ablations, setting):
        earlier = list(rows)
        for row in named_rows(grid, direction, key):
            is_there = any(
                (row.runs, row.system) == (other.runs, other.system) for other in earlier
            )
            if is_there and not row.when:
                continue
            if any(row.label == other.label for other in earlier):
                raise RenewNATError(f"ablations.{setting}: two rows have the label {row.label!r}.")
            rows.append(row.but(key=key))
    return rows


def own_table(grid: Grid, direction: Direction, name: str) -> Iterator[Row]:
    table = grid.config.tables[name]
    rows = ARTIFACTS[table.like](grid, direction) if table.like else _listed(grid, direction, name)
    for row in rows:
        if row.is_external and table.split == "valid":
            raise RenewNATError(f"tables.{name}: {row.key} has only translations of the test set.")
        yield row.but(split=table.split)


def _listed(grid: Grid, direction: Direction, name: str) -> Iterator[Row]:
    table = grid.config.tables[name]
    alternatives = {key: named_rows(grid, direction, key) for key in table.rows or ()}
    rows = {key: each[0] for key, each in alternatives.items()}
    if all(row.is_external for row in rows.values()):
        raise RenewNATError(f"tables.{name}: add a trained row. `renewnat score` compares files.")
    if len({row.label for row in rows.values()}) < len(rows):
        raise RenewNATError(f"tables.{name}: two rows have the same label.")
    for (one, row), (other, twin) in combinations(rows.items(), 2):
        if row.when == twin.when and row.is_same_system_as(twin):
            raise RenewNATError(
                f"tables.{name}: {one} and {other} are the same run. An override counts only if "
                "the base model or the strategy uses it."
            )
    for key, each in alternatives.items():
        base = None if key == table.baseline else rows[str(table.baseline)].label
        for row in each:
            yield row.but(key=key, base=base)


ARTIFACTS: dict[str, Callable[[Grid, Direction], Iterator[Row]]] = {
    rows.__name__: rows for rows in (table1, table2, table3, table4, table5, figure2, figure3)
}
