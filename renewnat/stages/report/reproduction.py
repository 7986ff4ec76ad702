"""Did the study reproduce the paper? Each BLEU score and gain beside the published one."""

from collections.abc import Iterator
from statistics import median
from typing import Literal, NamedTuple

import pandas as pd
from scipy.special import bdtrc

from renewnat.stages.evaluate.significance import LEVEL, Estimate
from renewnat.stages.report.paper import is_the_papers, published_bleu
from renewnat.stages.report.results import Results, direction_label
from renewnat.stages.report.tables import TABLES
from renewnat.stages.report.verdicts import interval

Answer = Literal["yes", "no", "undecided"]

WIDEST = (
    1.0  # BLEU on either side of a gain. Beyond it, an interval holds almost any of the paper's.
)


class Check(NamedTuple):
    table: str
    direction: str
    model: str
    kind: Literal["score", "gain"]
    published: float
    measured: Estimate | None  # None while a run is missing

    @property
    def outcome(self) -> str:
        if not self.measured:
            return "missing"
        if self.measured.holds(self.published):
            return "holds"
        return "lower" if self.measured.value < self.published else "higher"

    @property
    def ours(self) -> str:
        sign = "+" if self.kind == "gain" else ""
        if not self.measured:
            return "missing"
        return f"{self.measured.value:{sign}.2f} {interval(self.measured, sign)}"

    @property
    def theirs(self) -> str:
        return f"{self.published:+.2f}" if self.kind == "gain" else f"{self.published:.2f}"


class Reproduction(NamedTuple):
    answer: Answer
    reason: str
    checks: list[Check]

    def grids(self) -> dict[str, pd.DataFrame]:
        """By their titles: a row for each model, and a column for each direction."""
        cells: dict[str, dict[str, dict[str, Check]]] = {}
        for check in sorted(self.checks, key=lambda check: (check.table, check.kind)):
            kind = "gains over the base model" if check.kind == "gain" else "BLEU"
            grid = cells.setdefault(f"Table {check.table.removeprefix('table')}: {kind}", {})
            grid.setdefault(check.model, {})[direction_label(check.direction)] = check
        return {title: pd.DataFrame.from_dict(grid, "index") for title, grid in cells.items()}

    def data(self) -> pd.DataFrame:
        records = []
        for check in self.checks:
            record = check._asdict()
            if found := record.pop("measured"):
                record |= {"measured": found.value, "low": found.low, "high": found.high}
            records.append(record | {"outcome": check.outcome})
        return pd.DataFrame(records)


def _checks(results: Results) -> Iterator[Check]:
    seen = set()  # several tables show the same system
    for table in TABLES:
        published = published_bleu(table)
        for row in results.artifacts.get(table, ()):
            key = row.label, row.direction
            if key not in published or not is_the_papers(results, table, row.direction):
                continue
            if (row.runs, row.system) in seen or not results.in_paper(row):
                continue
            seen.add((row.runs, row.system))
            place = table, row.direction, row.label
            yield Check(*place, "score", published[key], results.score(row))
            # The paper gives its base models no NPD, so that gain is over the plain one.
            if row.base_model and row.layers and row.layers[1]:
                base_label = results.base_model(row.base_model).label
                gain = published[key] - published[base_label, row.direction]
                base = results.row(table, row.direction, base_label)
                yield Check(*place, "gain", round(gain, 2), results.difference(row, base))


def _is_beyond_chance(measured: list[tuple[float, Estimate]], misses: int) -> bool:
    """Of true values, about one in 20 lies outside its interval. Two tests share the level."""
    too_many = bdtrc(misses - 1, len(measured), LEVEL) < LEVEL / 2
    furthest = min(estimate.p_against(published) for published, estimate in measured)
    return too_many or furthest < LEVEL / 2 / len(measured)


def reproduction(results: Results) -> Reproduction | None:
    """None if the study has nothing that the paper has."""
    checks = list(_checks(results))
    if not checks:
        return None
    measured = [(check.published, check.measured) for check in checks if check.measured]
    if not measured:
        return Reproduction("undecided", "No run has scores yet.", checks)

    misses = sum(not estimate.holds(published) for published, estimate in measured)
    counts = f"{len(measured) - misses} of {len(measured)} intervals hold the published figure."
    if _is_beyond_chance(measured, misses):
        return Reproduction("no", f"{counts} Chance does not explain the others.", checks)
    if missing := len(checks) - len(measured):
        return Reproduction("undecided", f"{counts} {missing} more lack a run's scores.", checks)
    gains = [check.measured for check in checks if check.kind == "gain" and check.measured]
    if gains and median(gain.high - gain.value for gain in gains) > WIDEST:
        reason = f"{counts} But most gains' intervals are wider than ±{WIDEST:g} BLEU: add seeds."
        return Reproduction("undecided", reason, checks)
    if misses:
        counts += " Chance explains the others."
    if min(estimate.seeds for _, estimate in measured) == 1:
        counts += " With one seed, as in the paper, the intervals reflect only the test sentences."
    return Reproduction("yes", counts, checks)
