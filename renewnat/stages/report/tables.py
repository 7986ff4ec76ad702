"""Tables 1-5 and the config's own, as measured."""

from typing import Any

import numpy as np
import pandas as pd

from renewnat.config.manifest import Row, on_engine
from renewnat.stages.evaluate.significance import LEVEL
from renewnat.stages.report.notes import (
    INT8_SPEEDUPS,
    base_of,
    decoding_in_words,
    decodings_differ,
    notes,
)
from renewnat.stages.report.render import Table, latex
from renewnat.stages.report.results import Results, direction_label
from renewnat.stages.report.verdicts import described

Record = dict[str, Any]  # a line of the CSV file

HEADINGS = {
    "updates": "Updates",
    "gain": "Gain",
    "tokenized_bleu": "BLEU",
    "sacrebleu": "sacreBLEU",
    "sacrebleu_real_reference": "sacreBLEU (real reference)",
    "chrf": "chrF",
    "repetition": "Rep. %",
    "comet": "COMET",
    "speedup": "Speed-up",
    "onnx_speedup": "Speed-up (onnx int8)",
    "native_speedup": "Speed-up (native int8)",
    "mean_ms": "ms a sentence",
    "batched_per_second": "Batched, a second",
}
TIMES = {"mean_ms": "{:.1f}", "speedup": "{:.1f}x", "batched_per_second": "{:,.0f}"}
NOT_TIMED = "not timed"
LOWER_IS_BETTER = {"repetition"}
STORED_AS = {"sacrebleu": "bleu", "sacrebleu_real_reference": "bleu_real_reference"}
MORE_TEST = "sacrebleu ({})"
DETOKENIZED = ["sacrebleu", "sacrebleu_real_reference", "chrf"]
QUALITY = ["tokenized_bleu", *DETOKENIZED]
TABLES = {
    "table1": ("Table 1: BLEU and speed", ["tokenized_bleu"]),
    "table2": ("Table 2: N decoder layers, of which K renew", QUALITY),
    "table3": ("Table 3: strategies for training the MLM half", QUALITY),
    "table4": ("Table 4: what the MLM half adds", ["tokenized_bleu", "repetition", "comet"]),
    "table5": ("Table 5: training on raw text", ["tokenized_bleu", "comet"]),
}


def _title_and_metrics(results: Results, artifact: str) -> tuple[str, list[str]]:
    like = results.papers_table(artifact)
    if artifact in TABLES:
        title, metrics = TABLES[artifact]
    else:
        name = artifact.removeprefix("table-")
        usual = TABLES[like][0].partition(": ")[2] if like else "its rows compared"
        title = f"Table {name}: {results.config['tables'][name]['title'] or usual}"
        metrics = [*QUALITY, "repetition"]
    if like and results.ablates_on_raw_text(like):
        title += ", on raw text"
    if artifact != "table1" and "comet" not in metrics:  # Table 1 continues in a second table
        metrics = [*metrics, *_comet(results)]
    return title, metrics


def _comet(results: Results) -> list[str]:
    return ["comet"] if results.config["comet"] else []


def _record(results: Results, artifact: str, row: Row) -> Record:
    status = "rehearsal" if results.is_rehearsal else "measured"
    record: Record = {
        "model": row.label,
        "direction": row.direction,
        "generated_corpus": results.generated(row.direction),
        "status": status if results.complete(row) else "missing",
        "seeds": len(row.runs),
        "updates": results.mean_updates(row),
        "in_paper": results.in_paper(row),
    }
    measured = {}
    for metric in (*QUALITY, *_title_and_metrics(results, artifact)[1], *_comet(results)):
        if metric == "comet":
            measured[metric] = results.comet(artifact, row)
        else:
            measured[metric] = results.values(row, STORED_AS.get(metric, metric))
    for name, found in results.more_tests(row).items():
        measured[MORE_TEST.format(name)] = found
    for metric, found in measured.items():
        values = pd.Series(found, dtype=float)
        record |= {metric: values.mean(), f"{metric}_sd": values.std()}

    gain = results.difference(row, results.row(artifact, row.direction, row.base))
    rule, idle = results.config["decoding"]["mask_by"], results.seeds_that_renew_nothing(row)
    record[rule] = " ".join(f"{getattr(each, rule):g}" for each in results.decodings(row))
    record["renews_nothing"] = bool(idle)
    record["base"] = row.base
    record["gain"], record["p"] = (gain.value, gain.p) if gain else (np.nan, np.nan)
    record |= _speeds(results, artifact, row)
    record["gain_low"], record["gain_high"] = (gain.low, gain.high) if gain else (np.nan, np.nan)
    by_seed = zip(results.seeds(row), gain.by_seed if gain else (), strict=False)
    record["gain_by_seed"] = "; ".join(f"seed {seed}: {each:+.2f}" for seed, each in by_seed)
    record["seeds_that_renew_nothing"] = " ".join(map(str, idle))
    if artifact not in TABLES:
        parents = results.parents_updates(row)
        record["parents_updates"] = None if parents is None else sum(parents)
        record |= {"decoding": decoding_in_words(results, artifact, row), "split": row.split}
    return record


def _speeds(results: Results, artifact: str, row: Row) -> Record:
    if artifact not in results.speed_figures.values():
        return {}
    record: Record = {"speedup": results.speedup(row, artifact)}
    if artifact == "table1":
        for column, engine in INT8_SPEEDUPS.items():
            record[column] = results.speedup(on_engine(row, engine)) if row.base_model else np.nan
    else:
        record["mean_ms"] = results.milliseconds(row, artifact)
        record["batched_per_second"] = 1000 / results.milliseconds(row, artifact, "batched")
    return record | {"hardware": results.timing(artifact, row.direction).get("hardware")}


def _has_no(results: Results, artifact: str, row: Row, key: str) -> bool:
    """Whether a cell is empty by its nature, and not for want of a run."""
    if key == "gain":
        return not row.base
    if key in TIMES:
        base = results.row(artifact, row.direction, row.base) if key == "speedup" else None
        return not row.can_be_timed or bool(base and not base.can_be_timed)
    return row.is_external and key not in (*QUALITY, "repetition", "comet")


def _cell(results: Results, record: Record, key: str) -> str:
    if key == "comet" and not results.config["comet"]:
        return "not measured: none configured"
    if np.isnan(record[key]):
        return "missing"
    if key in TIMES:
        return TIMES[key].format(record[key])
    if key == "gain":
        cell = f"{record[key]:+.2f} [{record['gain_low']:+.2f}, {record['gain_high']:+.2f}]"
    elif np.isnan(deviation := record[f"{key}_sd"]):
        cell = f"{record[key]:.2f}"
    else:
        cell = f"{record[key]:.2f} ± {deviation:.2f}"
    if key in ("tokenized_bleu", "gain") and record["p"] < LEVEL:
        cell += "†"
    if key in ("tokenized_bleu", "gain") and record["renews_nothing"]:
        cell += "‡"
    return cell


def _updates(results: Results, row: Row) -> str:
    """A fine-tuned row's come after those of its parents."""
    own, parents = results.mean_updates(row), results.parents_updates(row)
    counts = [f"{updates:,}" for updates in (*(parents or ()), own) if updates]
    return " + ".join(["parent's", *counts] if parents is None else counts) or "-"


def _passes(results: Results, row: Row) -> str:
    """Through the decoder. A draft and its first renewal are one."""
    if not row.base_model:
        return "-" if row.is_external else "T"
    usual = results.base_model(row.base_model).passes
    return str(max(1, row.decoding.given().get("passes", usual)))


def _shown(results: Results, artifact: str, metrics: list[str]) -> list[str]:
    """A table's columns, by the names that the setting `columns` takes."""
    if artifact == "table1":  # it has only the paper's
        return ["passes", *metrics]
    if artifact in TABLES:
        return [*metrics, "more_tests"]
    table = results.config["tables"][artifact.removeprefix("table-")]
    if table.get("columns"):
        return table["columns"]
    shown = ["updates", *metrics, "more_tests"]
    if decodings_differ(results, artifact):
        shown.insert(0, "decoding")
    return ["passes", *shown, *TIMES] if table.get("timed") else shown


def _headings(results: Results, row: Row, shown: list[str]) -> dict[str, str]:
    """Of one direction's columns, by their keys in a record."""
    text, headings = results.manifest.directions[row.direction].text, {}
    has_real_references = results.references_lack(row.direction) and not text.comes_in_tokens
    for key in shown:
        if key == "more_tests":
            for name in results.more_tests(row):
                headings[MORE_TEST.format(name)] = f"sacreBLEU ({name})"
        elif key in HEADINGS and (key != "sacrebleu_real_reference" or has_real_references):
            headings[key] = HEADINGS[key]
    return headings


def _per_direction(earlier: str | None, text: str) -> str:
    """A sweep may choose another decoding in each direction."""
    return text if earlier in (None, text) else f"{earlier}; {text}"


def _best(scores: dict[str, dict[int, float]]) -> set[tuple[int, str]]:
    """The line and column of each column's best scores, as printed. Where all tie there is none."""
    best = set()
    for column, by_line in scores.items():
        highest = max(by_line.values())
        if highest > min(by_line.values()):
            best |= {(line, column) for line, score in by_line.items() if score == highest}
    return best


def _table(results: Results, artifact: str, title: str, shown: list[str]) -> Table:
    rows = results.artifacts[artifact]
    records = [_record(results, artifact, row) for row in rows]
    lines: dict[str, dict[str, str]] = {}  # by the row's label: its directions share a line
    scores: dict[str, dict[int, float]] = {}
    spans, latex_names = {}, {}
    for row, record in zip(rows, records, strict=True):
        mark = "" if record["in_paper"] else " §"
        line = lines.setdefault(row.label, {"Model": row.label + mark})
        if row.latex_label:
            latex_names[line["Model"]] = row.latex_label + latex(mark)
        if "passes" in shown:
            line["Passes"] = _passes(results, row)
        if "decoding" in shown:
            line["Decoding"] = _per_direction(
                line.get("Decoding"), decoding_in_words(results, artifact, row)
            )

        direction = direction_label(row.direction, record["generated_corpus"])
        corpus, _, languages = direction.rpartition(" ")
        headings = _headings(results, row, shown)
        for key, heading in headings.items():
            column = f"{direction} {heading}"
            if _has_no(results, artifact, row, key):
                line[column] = "-"
            elif key == "updates":
                line[column] = _updates(results, row)
            elif key in TIMES and "disturbed" in results.timing(artifact, row.direction):
                line[column] = NOT_TIMED
            else:
                line[column] = _cell(results, record, key)
            is_papers = artifact == "table1" and len(headings) == 1
            spans[column] = (corpus, languages) if is_papers else (direction, heading)
            competes = key not in ("updates", "gain", *TIMES) and not row.is_oracle
            if competes and not np.isnan(record.get(key, np.nan)):
                sign = -1 if key in LOWER_IS_BETTER else 1
                number = list(lines).index(row.label)
                scores.setdefault(column, {})[number] = sign * round(record[key], 2)

    split = "validation" if results.is_on_validation(artifact) else "test"
    return Table(
        f"{title}. {'A rehearsal' if results.is_rehearsal else f'Measured on the {split} set'}.",
        pd.DataFrame(lines.values()).fillna("-"),
        notes(results, artifact, [*shown, "speedup"] if artifact == "table1" else shown),
        pd.DataFrame(records),
        spans,
        best=_best(scores),
        latex_names=latex_names,
    )


def _mean_speedups(table: Table, column: str, absent: str) -> list[str]:
    assert table.data is not None
    ratios = table.data.groupby("model", sort=False)[column].mean(skipna=False)
    return [absent if np.isnan(ratio) else f"{ratio:.1f}x" for ratio in ratios]


def _in_the_papers_layout(results: Results, table: Table) -> Table:
    """One column of BLEU for each direction, one speed-up, and a rule between base models."""
    rows = results.artifacts["table1"]
    # With a user's distilled text and no baseline, there is no Transformer to compare with.
    expected = any(row.label == results.reference(row.direction) for row in rows)
    absent = "missing" if expected else "-"
    if any("disturbed" in results.timing("table1", row.direction) for row in rows):
        absent = NOT_TIMED
    table.cells["Speed-up"] = _mean_speedups(table, "speedup", absent)
    table.sections = list({row.label: row.base_model or "" for row in rows}.values())
    return table


def measured_table(results: Results, artifact: str) -> Table:
    title, metrics = _title_and_metrics(results, artifact)
    table = _table(results, artifact, title, _shown(results, artifact, metrics))
    return _in_the_papers_layout(results, table) if artifact == "table1" else table


def other_metrics(results: Results) -> Table:
    """What the paper's Table 1 has no column for. table1.csv has the numbers."""
    title = "Table 1, continued: the other metrics"
    table = _table(results, "table1", title, [*DETOKENIZED, *_comet(results), "more_tests"])
    noted = [*DETOKENIZED, *_comet(results)]
    for column in INT8_SPEEDUPS:
        speedups = _mean_speedups(table, column, "-")
        if set(speedups) != {"-"}:
            table.cells[HEADINGS[column]] = speedups
            noted.append(column)
    table.notes, table.data = notes(results, "table1", noted), None
    return table


def gains(results: Results, artifact: str) -> Table:
    """Each row's gain with its interval, and each seed's."""
    lines = []
    for row in results.artifacts[artifact]:
        if gain := results.difference(row, results.row(artifact, row.direction, row.base)):
            direction = direction_label(row.direction, results.generated(row.direction))
            lines.append([row.label, direction, described(gain)])
    cells = pd.DataFrame(lines, columns=["Model", "Direction", "Gain, 95% interval and p"])
    return Table(f"Each row's gain in BLEU over {base_of(results, artifact)}", cells, [], None)
