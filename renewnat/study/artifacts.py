"""The rows of each table and figure, and the runs that fill them."""

from collections.abc import Callable, Iterator
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.models import BaseModelName
from renewnat.errors import RenewNATError
from renewnat.study.grid import Grid
from renewnat.study.runs import Direction, Run

BASE_MODELS = {"vanilla": "Vanilla NAT", "glat": "GLAT", "glat_dslp": "GLAT + DSLP"}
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
    yield _row(BASELINE, grid.baseline(direction), "beam")
    for name in grid.config.base_models:
        base, plain, renewing = (
            BASE_MODELS[name],
            grid.nat(direction, name, k=0),
            grid.nat(direction, name),
        )
        yield _row(base, plain)
        yield _row(base + npd, plain, "torch-npd")
        if renewing != plain:
            yield _row(f"{base} + RenewNAT", renewing, base=base)
            yield _row(f"{base} + RenewNAT{npd}", renewing, "torch-npd", base=base + npd)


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
    base = BASE_MODELS[name]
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
        yield _row(f"{BASE_MODELS[name]} + RenewNAT", _renewing(grid, direction, name))


def figure3(grid: Grid, direction: Direction) -> Iterator[Row]:
    return _ablation(grid, direction, {"": {}})


ARTIFACTS: dict[str, Callable[[Grid, Direction], Iterator[Row]]] = {
    rows.__name__: rows for rows in (table1, table2, table3, table4, table5, figure2, figure3)
}
WITH_COMET = ("table4", "table5")
