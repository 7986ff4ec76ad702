"""From a row's name in the config to its runs and its way of decoding."""

from collections.abc import Sequence
from itertools import combinations, product

from renewnat.config import external, sweeps
from renewnat.config.decoding import Decoding
from renewnat.config.ids import digest
from renewnat.config.manifest import Row
from renewnat.config.models import NatNetwork
from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Direction, Run
from renewnat.errors import RenewNATError
from renewnat.study import systems
from renewnat.study.grid import Grid, Tried
from renewnat.study.recipes import Recipe

PAPERS_DECODING = {"alpha", "delta", "length_beam", "ranker", "beam", "engine"}


def usual_row(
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


def renewing_runs(grid: Grid, runs: list[Run]) -> list[Run]:
    if not runs[0].renews:
        preset = grid.config.corpora[runs[0].direction.corpus].preset
        raise RenewNATError(
            f"presets.{preset}.nat.network.renew_layers: Tables 3-5 and the figures need K > 0. "
            "Raise it, or set those artifacts to null."
        )
    return runs


def named_rows(grid: Grid, direction: Direction, name: str) -> list[Row]:
    """One row, unless it depends on sweeps. Then there is one for each way that they can end."""
    variant = grid.config.variants.get(name)
    if variant and variant.translations:
        row = Row(
            label=variant.label or name,
            direction=direction.name,
            runs=tuple(each.name for each in grid.external(direction, name)),
            decoding=Decoding(),
            system=external.SYSTEM,
            is_own=True,
            latex_label=variant.latex_label,
        )
        return [row]
    for swept in grid.swept_on_the_way_to(name):
        grid.sweeps[f"{swept}.{direction.name}"] = _candidates(grid, direction, swept)
    return [_trained_row(grid, direction, name, tried) for tried in _outcomes(grid, name)]


def _outcomes(grid: Grid, name: str) -> list[Tried]:
    swept = grid.swept_on_the_way_to(name)
    candidates = (sweeps.combinations(grid.config.variants[each].sweep) for each in swept)
    return [dict(zip(swept, values, strict=True)) for values in product(*candidates)]


def _candidates(grid: Grid, direction: Direction, name: str) -> list[Row]:
    """They compete on the validation set, with their first seed."""
    rows = []
    for tried in _outcomes(grid, name):
        row, label = _trained_row(grid, direction, name, tried), sweeps.in_words(tried[name])
        rows.append(row.but(label=label, runs=row.runs[:1], split="valid", key=name))
    hashes = {run.name: id_.rpartition("-")[2] for id_, run in grid.runs.items()}
    unnamed = [row.but(runs=[hashes.get(row.runs[0], "")]) for row in rows]
    for one, other in combinations(unnamed, 2):
        if one.when[:-1] == other.when[:-1] and one.is_same_system_as(other):
            raise RenewNATError(
                f"variants.{name}.sweep: {one.label} and {other.label} are the same system. List "
                "each value once, and only settings that this row uses."
            )
    return rows


def _trained_row(grid: Grid, direction: Direction, name: str, tried: Tried) -> Row:
    label, recipe, decoding = grid.named_row(direction, name, tried)
    runs: Sequence[AnyRun]
    if recipe.role == "teacher":
        runs = [grid.teacher(direction)]
    else:
        seeded = grid.seeded(direction, recipe)
        runs = renewing_runs(grid, seeded) if name.endswith("+renewnat") else seeded
    row = usual_row(grid, decoding.marked(label), runs)
    is_own = bool(recipe.variant or decoding.given().keys() - PAPERS_DECODING)
    if row.base_model and row.layers:
        usual = Recipe.of(grid.preset(direction).nat, row.base_model).network
        n, k = usual.decoder_layers, getattr(usual, "renew_layers", 0)
        is_own |= row.layers not in ((n, k), (n, 0))
    when = [
        f"{each}.{direction.name}.{sweeps.short_hash(values)}" for each, values in tried.items()
    ]
    variant = grid.config.variants.get(name)
    row = row.but(is_own=is_own, when=when)
    if variant and variant.latex_label:
        row = row.but(latex_label=decoding.marked(variant.latex_label))
    if not decoding.given():
        return row
    try:
        systems.check(grid, runs[0], decoding)
    except RenewNATError as error:
        raise RenewNATError(f"variants.{name}.decoding: {error}") from None
    system = f"variant-{name}-{digest(decoding.given())[:6]}" if tried else f"variant-{name}"
    return row.but(decoding=decoding.over(row.decoding), system=system)
