"""The paper's claims, each with a verdict computed from the scores."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from renewnat.config.methods import BASE_MODELS
from renewnat.evaluation.significance import LEVEL, Difference, paired_bootstrap, repetition
from renewnat.report.figures import length_bins
from renewnat.report.results import Results, direction_label
from renewnat.study.artifacts import Row

Verdict = Literal["supported", "contradicted", "not significant", "not tested"]

MIN_SENTENCES = 30  # with fewer, the bootstrap finds differences that are not there
SAME_SPEED = 1.15  # the paper's own RenewNAT models are up to 8% slower than their bases
PAPER_MODELS = [model.label for model in BASE_MODELS.values() if model.in_paper]


class Finding(NamedTuple):
    direction: str
    subject: str
    result: str
    verdict: Verdict


class Claim(NamedTuple):
    statement: str
    verdict: Verdict
    findings: list[Finding]


def _finding(results: Results, row: Row, subject: str, result: str, verdict: Verdict) -> Finding:
    if results.renews_nothing(row):  # a draft alone is no evidence for renewal
        result += ", but on the validation set no renewal beat its draft"
        verdict = verdict if verdict == "contradicted" else "not tested"
    return Finding(row.direction, subject, result, verdict)


def _judge(
    results: Results, row: Row, subject: str, difference: Difference | None, sign: int = 1
) -> Finding:
    if difference is None:
        return Finding(row.direction, subject, "a run is missing", "not tested")
    verdict: Verdict = "supported" if sign * difference.value > 0 else "contradicted"
    verdict = verdict if difference.p < LEVEL else "not significant"
    result = f"{difference.value:+.2f} (p = {difference.p:.3f})"
    return _finding(results, row, subject, result, verdict)


def _compare(results: Results, row: Row, other: Row) -> Finding:
    subject = f"BLEU of {row.label} against {other.label}"
    return _judge(results, row, subject, results.difference(row, other))


def _with_bases(results: Results, artifact: str) -> Iterator[tuple[Row, Row]]:
    for row in results.artifacts.get(artifact, ()):
        if row.system == "torch" and (base := results.row(artifact, row.direction, row.base)):
            yield row, base


def _gain(artifact: str, base_label: str | None = None) -> Callable[[Results], Iterator[Finding]]:
    return lambda results: (
        _compare(results, row, base)
        for row, base in _with_bases(results, artifact)
        if base_label in (None, base.label)
    )


def _beats(artifact: str, winner: str, *losers: str) -> Callable[[Results], Iterator[Finding]]:
    """Rows are named by the ends of their labels."""

    def findings(results: Results) -> Iterator[Finding]:
        for row, _ in _with_bases(results, artifact):
            for loser in losers if row.label.endswith(winner) else ():
                label = row.label.removesuffix(winner) + loser
                if other := results.row(artifact, row.direction, label):
                    yield _compare(results, row, other)
                else:
                    yield _judge(results, row, f"BLEU of {row.label} against {label}", None)

    return findings


def _same_cost(results: Results) -> Iterator[Finding]:
    for row, base in _with_bases(results, "table1"):
        if base.label not in PAPER_MODELS:
            continue
        subject = f"Cost of {row.label} against {base.label}"
        ours, theirs = (results.milliseconds(r.direction, r.runs[0], r.system) for r in (row, base))
        if np.isnan(slower := ours / theirs):
            yield _judge(results, row, subject, None)
            continue
        ours, theirs = (results.runs[each.runs[0]]["parameters"] for each in (row, base))
        result = f"{slower:.2f}x the latency, {ours / theirs:.2f}x the parameters"
        holds = slower <= SAME_SPEED and ours <= theirs
        yield _finding(results, row, subject, result, "supported" if holds else "contradicted")


def _npd_gain(results: Results) -> Iterator[Finding]:
    for row, _ in _with_bases(results, "table1"):
        for npd in results.artifacts["table1"]:
            if (npd.runs, npd.system) == (row.runs, "torch-npd"):
                yield _compare(results, npd, row)


def _fewer_repeats(results: Results) -> Iterator[Finding]:
    for row, base in _with_bases(results, "table4"):
        draft = results.row("table4", row.direction, f"{row.label} w/o MLM")
        for other in filter(None, (base, draft)):
            subject = f"Repetition of {row.label} against {other.label}"
            yield _judge(results, row, subject, results.difference(row, other, repetition), sign=-1)


def _gain_by_length(results: Results) -> Iterator[Finding]:
    for row, base in _with_bases(results, "figure3"):
        if not (results.complete(row) and results.complete(base)):
            yield _compare(results, row, base)
            continue
        ours, theirs = results.statistics(row), results.statistics(base)
        for name, inside in length_bins(results, row).items():
            subject = f"BLEU of {row.label} against {base.label}, {name} subwords"
            if inside.sum() >= MIN_SENTENCES:
                difference = paired_bootstrap(ours[:, inside], theirs[:, inside])
                yield _judge(results, row, subject, difference)
            elif inside.any():
                yield Finding(row.direction, subject, "too few sentences", "not significant")


CLAIMS: dict[str, Callable[[Results], Iterator[Finding]]] = {
    **{f"RenewNAT improves on {label}.": _gain("table1", label) for label in PAPER_MODELS},
    "It has about the speed and the size of its base model.": _same_cost,
    "NPD improves it further.": _npd_gain,
    "Of six decoder layers, two should renew.": _beats(
        "table2", "(N=6, K=2)", "(N=6, K=3)", "(N=6, K=4)"
    ),
    "Masking is better than renewing everything.": _beats(
        "table3", "target tokens", "renew completely", "cmlmc"
    ),
    "Mixed tokens are the best input.": _beats(
        "table3", "mixed tokens", "target tokens", "output tokens"
    ),
    "Renewal improves on the model's own draft.": _beats("table4", "", " w/o MLM"),
    "Renewal lowers repetition.": _fewer_repeats,
    "RenewNAT gains on raw text too.": _gain("table5"),
    "RenewNAT gains at every source length.": _gain_by_length,
}


def overall(verdicts: list[Verdict]) -> Verdict:
    """A claim is as weak as its weakest part."""
    order: list[Verdict] = ["contradicted", "not tested", "not significant", "supported"]
    return min(verdicts, key=order.index, default="not tested")


def claims(results: Results) -> list[Claim]:
    found = []
    for statement, test in CLAIMS.items():
        findings, real = [], []
        for finding in test(results):
            generated = results.generated(finding.direction)
            if generated:
                finding = finding._replace(verdict="not tested")
            else:
                real.append(finding.verdict)
            findings.append(
                finding._replace(direction=direction_label(finding.direction, generated))
            )
        found.append(Claim(statement, overall(real), findings))
    return found
