"""The rows of each table and figure, and the runs that fill them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

from renewnat.config import external
from renewnat.config.decoding import Decoding
from renewnat.config.manifest import BASELINE, Row
from renewnat.config.methods import BASE_MODELS
from renewnat.config.models import NatNetwork
from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Direction, Run
from renewnat.errors import RenewNATError
from renewnat.study import systems
from renewnat.study.grid import Grid
from renewnat.study.recipes import Recipe

PAPERS_DECODING = {"alpha", "delta", "length_beam", "ranker", "beam", "engine"}


def _row(
    grid: Grid, label: str, runs: Sequence[AnyRun], system: str = "", base: str | None = None
) -> Row:
    run, usual = runs[0], systems.usual_systems(grid, runs[0])
    system = system or next(iter(usual))
    row = Row(
        label=label,
        direction=run.direction.name,
        runs=tuple(run.name for run in runs),
        decoding=usual[system],
        system=system,
        base=base,
    )
    if not (isinstance(run, Run) and isinstance(run.network, NatNetwork)):
        return row
    return row.but(
        base_model=run.base_model,
        layers=(run.network.decoder_layers, run.network.renew_layers),
        strategy=getattr(run.training, "strategy", None),
    )


def table1(grid: Grid, direction: Direction) -> Iterator[Row]:
    decoding = grid.config.decoding
    ranker = ", ranked by the teacher" if decoding.ranker == "teacher" else ""
    npd = f" w/ NPD (m={decoding.length_beam}{ranker})"
    if direction.name not in grid.config.distilled:
        yield named_row(grid, direction, "teacher")
    if grid.config.train_baseline:
        yield _row(grid, BASELINE, grid.baseline(direction))
    for name in grid.config.base_models:
        base = BASE_MODELS[name].label
        plain, renewing = grid.nat(direction, name, k=0), grid.nat(direction, name)
        decodings = {"torch": ""} | ({"torch-npd": npd} if plain[0].has_npd else {})
        for system, suffix in decodings.items():
            yield _row(grid, base + suffix, plain, system)
        for system, suffix in decodings.items() if renewing != plain else ():
            yield _row(grid, f"{base} + RenewNAT{suffix}", renewing, system, base=base + suffix)


def _renewing(grid: Grid, runs: list[Run]) -> list[Run]:
    if not runs[0].renews:
        preset = grid.config.corpora[runs[0].direction.corpus].preset
        raise RenewNATError(
            f"presets.{preset}.nat.network.renew_layers: Tables 3-5 and the figures need K > 0. "
            "Raise it, or set those artifacts to null."
        )
    return runs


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
    yield _row(grid, base, grid.nat(direction, name, raw, seeds, k=0))
    for suffix, variant in variants.items():
        runs = _renewing(grid, grid.nat(direction, name, raw, seeds, **variant))
        yield _row(grid, f"{base} + RenewNAT{suffix}", runs, base=base)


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
        runs = _renewing(grid, grid.nat(direction, name, raw=grid.config.ablations.raw))
        rows.append(_row(grid, f"{BASE_MODELS[name].label} + RenewNAT", runs))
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
        row = named_row(grid, direction, key).but(key=key)
        if any((row.runs, row.system) == (other.runs, other.system) for other in rows):
            continue
        if any(row.label == other.label for other in rows):
            raise RenewNATError(f"ablations.{setting}: two rows have the label {row.label!r}.")
        rows.append(row)
    return rows


def named_row(grid: Grid, direction: Direction, name: str) -> Row:
    variant = grid.config.variants.get(name)
    if not variant:
        return _trained_row(grid, direction, name)
    if not variant.translations:
        return _trained_row(grid, direction, name).but(latex_label=variant.latex_label)
    return Row(
        label=variant.label or name,
        direction=direction.name,
        runs=tuple(each.name for each in grid.external(direction, name)),
        decoding=Decoding(),
        system=external.SYSTEM,
        is_own=True,
        latex_label=variant.latex_label,
    )


def _trained_row(grid: Grid, direction: Direction, name: str) -> Row:
    label, recipe, decoding = grid.named_row(direction, name)
    runs: Sequence[AnyRun]
    if recipe.role == "teacher":
        runs = [grid.teacher(direction)]
    else:
        seeded = grid.seeded(direction, recipe)
        runs = _renewing(grid, seeded) if name.endswith("+renewnat") else seeded
    row = _row(grid, label, runs)
    is_own = bool(recipe.variant or decoding.given().keys() - PAPERS_DECODING)
    if row.base_model and row.layers:
        usual = Recipe.of(grid.preset(direction).nat, row.base_model).network
        n, k = usual.decoder_layers, getattr(usual, "renew_layers", 0)
        is_own |= row.layers not in ((n, k), (n, 0))
    row = row.but(is_own=is_own)
    if not decoding.given():
        return row
    try:
        systems.check(grid, runs[0], decoding)
    except RenewNATError as error:
        raise RenewNATError(f"variants.{name}.decoding: {error}") from None
    return row.but(decoding=decoding.over(row.decoding), system=f"variant-{name}")


def own_table(grid: Grid, direction: Direction, name: str) -> Iterator[Row]:
    table = grid.config.tables[name]
    rows = {key: named_row(grid, direction, key).but(key=key) for key in table.rows}
    if all(row.is_external for row in rows.values()):
        raise RenewNATError(f"tables.{name}: add a trained row. `renewnat score` compares files.")
    if len({row.label for row in rows.values()}) < len(rows):
        raise RenewNATError(f"tables.{name}: two rows have the same label.")
    for (one, row), (other, twin) in combinations(rows.items(), 2):
        if (row.runs, row.decoding.given()) == (twin.runs, twin.decoding.given()):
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
