"""The paper's claims, each with a verdict computed from the scores."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from renewnat.config.manifest import Row
from renewnat.config.methods import BASE_MODELS
from renewnat.stages.evaluate.significance import Estimate, repetition
from renewnat.stages.report.figures import gains_by_length, length_bins
from renewnat.stages.report.notes import seeds_in_words
from renewnat.stages.report.results import Results, direction_label
from renewnat.stages.report.verdicts import Verdict, described, judged, overall, verdict_of

SAME_SPEED = 1.15  # the paper's own RenewNAT models are up to 8% slower than their bases
PAPER_MODELS = {name: m.label for name, m in BASE_MODELS.items() if m.in_paper and m.drafts}


class Finding(NamedTuple):
    direction: str
    subject: str
    result: str
    verdict: Verdict | None  # None leaves it out of its claim


class Claim(NamedTuple):
    statement: str
    verdict: Verdict
    findings: list[Finding]


def _finding(results: Results, row: Row, subject: str, result: str, verdict: Verdict) -> Finding:
    if idle := results.seeds_that_renew_nothing(row):
        result += f"; on the validation set no renewal beat the draft of {seeds_in_words(idle)}"
    is_against = verdict in ("contradicted", "against, one seed")
    if len(idle) == len(row.runs) and not is_against:  # drafts alone are no evidence for renewal
        verdict = "not tested"
    return Finding(row.direction, subject, result, verdict)


def _judge(
    results: Results, row: Row, subject: str, gain: Estimate | None, wants_lower: bool = False
) -> Finding:
    if gain is None:
        return Finding(row.direction, subject, "a run is missing", "not tested")
    return _finding(results, row, subject, described(gain), judged(gain, wants_lower))


def _compare(results: Results, row: Row, other: Row) -> Finding:
    subject = f"BLEU of {row.label} against {other.label}"
    return _judge(results, row, subject, results.difference(row, other))


def _with_bases(results: Results, artifact: str) -> Iterator[tuple[Row, Row]]:
    for row in results.artifacts.get(artifact, ()):
        if row.key or not results.has_the_papers_strategy(row):  # the user's, and no claim's
            continue
        if not row.decoding.given() and (base := results.row(artifact, row.direction, row.base)):
            yield row, base


def _gain(artifact: str, base_model: str | None = None) -> Callable[[Results], Iterator[Finding]]:
    return lambda results: (
        _compare(results, row, base)
        for row, base in _with_bases(results, artifact)
        if base_model in (None, base.base_model)
    )


def _beats(
    artifact: str, setting: str, winner: object, *losers: object
) -> Callable[[Results], Iterator[Finding]]:
    """Between a direction's RenewNAT rows, by their values of one setting."""

    def findings(results: Results) -> Iterator[Finding]:
        rows = {(r.direction, getattr(r, setting)): r for r, _ in _with_bases(results, artifact)}
        for row in (row for (_, value), row in rows.items() if value == winner):
            for loser in losers:
                if other := rows.get((row.direction, loser)):
                    yield _compare(results, row, other)
                else:
                    yield _judge(
                        results, row, f"BLEU of {row.label} against {setting} {loser}", None
                    )

    return findings


def _same_cost(results: Results) -> Iterator[Finding]:
    for row, base in _with_bases(results, "table1"):
        if base.base_model not in PAPER_MODELS:
            continue
        subject = f"Cost of {row.label} against {base.label}"
        ours, theirs = results.milliseconds(row), results.milliseconds(base)
        if np.isnan(slower := ours / theirs):
            yield Finding(row.direction, subject, "it is not timed", "not tested")
            continue
        ours, theirs = (results.runs[each.runs[0]]["parameters"] for each in (row, base))
        result = f"{slower:.2f}x the latency, {ours / theirs:.2f}x the parameters"
        holds = slower <= SAME_SPEED and ours <= theirs
        yield _finding(results, row, subject, result, verdict_of(holds, True, len(row.runs)))


def _npd_gain(results: Results) -> Iterator[Finding]:
    for row, _ in _with_bases(results, "table1"):
        for npd in results.artifacts["table1"]:
            if npd.runs == row.runs and npd.decoding.length_beam > 1 and results.in_paper(row):
                yield _compare(results, npd, row)


def _drafts(results: Results, row: Row) -> list[Row]:
    return [r for r in results.artifacts["table4"] if r.runs == row.runs and not r.decoding.passes]


def _gain_over_draft(results: Results) -> Iterator[Finding]:
    for row, _ in _with_bases(results, "table4"):
        yield from (_compare(results, row, draft) for draft in _drafts(results, row))


def _fewer_repeats(results: Results) -> Iterator[Finding]:
    for row, base in _with_bases(results, "table4"):
        for other in (base, *_drafts(results, row)):
            subject = f"Repetition of {row.label} against {other.label}"
            gain = results.difference(row, other, repetition)
            yield _judge(results, row, subject, gain, wants_lower=True)


def _gain_by_length(results: Results) -> Iterator[Finding]:
    for row, base in _with_bases(results, "figure3"):
        if not (results.complete(row) and results.complete(base)):
            yield _compare(results, row, base)
            continue
        gains = gains_by_length(results, row)
        for name, inside in length_bins(results, row).items():
            subject = f"BLEU of {row.label} against {base.label}, {name} subwords"
            if name in gains:
                yield _judge(results, row, subject, gains[name])
            elif inside.any():
                result = f"left out: {inside.sum()} sentences are too few to judge"
                yield Finding(row.direction, subject, result, None)


CLAIMS: dict[str, Callable[[Results], Iterator[Finding]]] = {
    **{
        f"RenewNAT improves on {label}.": _gain("table1", name)
        for name, label in PAPER_MODELS.items()
    },
    "It has about the speed and the size of its base model.": _same_cost,
    "NPD improves it further.": _npd_gain,
    "Of six decoder layers, two should renew.": _beats("table2", "layers", (6, 2), (6, 3), (6, 4)),
    "Masking is better than renewing everything.": _beats(
        "table3", "strategy", "target_tokens", "renew_completely", "cmlmc"
    ),
    "Mixed tokens are the best input.": _beats(
        "table3", "strategy", "mixed_tokens", "target_tokens", "output_tokens"
    ),
    "Renewal improves on the model's own draft.": _gain_over_draft,
    "Renewal lowers repetition.": _fewer_repeats,
    "RenewNAT gains on raw text too.": _gain("table5"),
    "RenewNAT gains at every source length.": _gain_by_length,
}


def claims(results: Results) -> list[Claim]:
    found = []
    for statement, test in CLAIMS.items():
        findings, real = [], []
        for finding in test(results):
            generated = results.generated(finding.direction)
            if generated or results.is_rehearsal:
                finding = finding._replace(verdict="not tested")
            elif finding.verdict:
                real.append(finding.verdict)
            findings.append(
                finding._replace(direction=direction_label(finding.direction, generated))
            )
        found.append(Claim(statement, overall(real), findings))
    return found
