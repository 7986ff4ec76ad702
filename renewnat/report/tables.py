"""Tables 1-5 and the config's own, as measured."""

from typing import Any

import numpy as np
import pandas as pd

from renewnat.config.models import OwnSettings
from renewnat.evaluation.significance import LEVEL
from renewnat.report.notes import base_of, notes
from renewnat.report.render import Table
from renewnat.report.results import Results, direction_label
from renewnat.report.verdicts import described
from renewnat.study.artifacts import Row, on_onnx

Record = dict[str, Any]  # a line of the CSV file

HEADINGS = {
    "tokenized_bleu": "BLEU",
    "sacrebleu": "sacreBLEU",
    "sacrebleu_real_reference": "sacreBLEU (real reference)",
    "chrf": "chrF",
    "repetition": "Rep. %",
    "comet": "COMET",
    "speedup": "Speed-up",
    "onnx_speedup": "Speed-up (onnx int8)",
    "mean_ms": "ms a sentence",
    "batched_per_second": "Batched, a second",
}
TIMES = {"mean_ms": "{:.1f}", "speedup": "{:.1f}x", "batched_per_second": "{:,.0f}"}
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
    if artifact not in TABLES:
        name = artifact.removeprefix("table-")
        title = results.config["tables"][name]["title"] or name
        return f"Table {name}: {title}", [*QUALITY, "repetition"]
    title, metrics = TABLES[artifact]
    if results.ablates_on_raw_text(artifact):
        title += ", on raw text"
    return title, metrics


def _record(results: Results, artifact: str, row: Row) -> Record:
    run = results.runs.get(row.runs[0], {}).get("run", {})
    record: Record = {
        "model": row.label,
        "direction": row.direction,
        "generated_corpus": results.generated(row.direction),
        "status": "measured" if results.complete(row) else "missing",
        "seeds": len(row.runs),
        "updates": run.get("training", {}).get("updates"),
        "in_paper": results.in_paper(row),
    }
    measured = {}
    for metric in (*QUALITY, *_title_and_metrics(results, artifact)[1]):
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
    return record


def _speeds(results: Results, artifact: str, row: Row) -> Record:
    if artifact not in results.speed_figures.values():
        return {}
    record: Record = {"speedup": results.speedup(row, artifact)}
    if artifact == "table1":
        record["onnx_speedup"] = results.speedup(on_onnx(row)) if row.base_model else np.nan
    else:
        record["mean_ms"] = results.milliseconds(row, artifact)
        record["batched_per_second"] = 1000 / results.milliseconds(row, artifact, "batched")
    return record | {"hardware": results.timing(artifact, row.direction).get("hardware")}


def _cell(results: Results, record: Record, metric: str) -> str:
    if metric == "comet" and not results.config["comet"]:
        return "not measured: none configured"
    if np.isnan(record[metric]):
        return "missing"
    if metric in TIMES:
        return TIMES[metric].format(record[metric])
    cell = f"{record[metric]:.2f}"
    if not np.isnan(deviation := record[f"{metric}_sd"]):
        cell += f" ± {deviation:.2f}"
    if metric == "tokenized_bleu" and record["p"] < LEVEL:
        cell += "†"
    if metric == "tokenized_bleu" and record["renews_nothing"]:
        cell += "‡"
    return cell


def _passes(row: Row) -> int | None:
    """Through the decoder. A draft and its first renewal are one."""
    if not row.base_model:
        return None
    return max(1, row.decoding.over(OwnSettings.of(row.base_model, {}).decoding).passes)


def _columns(results: Results, row: Row, metrics: list[str]) -> dict[str, str]:
    """The headings of one direction's columns, by their keys in a record."""
    columns = {metric: HEADINGS[metric] for metric in metrics}
    text = results.manifest.directions[row.direction].text
    if text.comes_in_tokens or not results.references_lack(row.direction):
        columns.pop("sacrebleu_real_reference", None)
    if metrics != ["tokenized_bleu"]:  # Table 1 has only the paper's columns
        columns |= {
            MORE_TEST.format(name): f"sacreBLEU ({name})" for name in results.more_tests(row)
        }
    return columns


def _table(results: Results, artifact: str, title: str, metrics: list[str]) -> Table:
    rows = results.artifacts[artifact]
    records = [_record(results, artifact, row) for row in rows]
    cells: dict[str, dict[str, str]] = {}
    spans = {}
    for row, record in zip(rows, records, strict=True):
        line = cells.setdefault(row.label, {"Model": row.label})
        if not record["in_paper"]:
            line["Model"] = f"{row.label} §"
        if "speedup" in record:
            line["Passes"] = str(_passes(row) or "T")
        own = {}
        if artifact not in TABLES:
            own["Updates"] = f"{record['updates']:,}" if record["updates"] else "-"
        for key, heading in _columns(results, row, metrics).items():
            own[heading] = _cell(results, record, key)
        for key in TIMES if "mean_ms" in record else ():
            own[HEADINGS[key]] = _cell(results, record, key)

        direction = direction_label(row.direction, record["generated_corpus"])
        corpus, _, languages = direction.rpartition(" ")
        for heading, cell in own.items():
            column = f"{direction} {heading}"
            line[column] = cell
            spans[column] = (corpus, languages) if len(own) == 1 else (direction, heading)

    noted = [*metrics, "speedup"] if artifact in results.speed_figures.values() else metrics
    return Table(
        f"{title}. Measured on the test set.",
        pd.DataFrame(cells.values()).fillna("-"),
        notes(results, artifact, noted),
        pd.DataFrame(records),
        spans,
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
    table.cells["Speed-up"] = _mean_speedups(table, "speedup", "missing" if expected else "-")
    table.sections = list({row.label: row.base_model or "" for row in rows}.values())
    return table


def measured_table(results: Results, artifact: str) -> Table:
    table = _table(results, artifact, *_title_and_metrics(results, artifact))
    return _in_the_papers_layout(results, table) if artifact == "table1" else table


def other_metrics(results: Results) -> Table:
    """What the paper's Table 1 has no column for. table1.csv has the numbers."""
    table = _table(results, "table1", "Table 1, continued: the other metrics", DETOKENIZED)
    del table.cells["Passes"]
    speedups, noted = _mean_speedups(table, "onnx_speedup", "-"), DETOKENIZED
    if set(speedups) != {"-"}:
        table.cells[HEADINGS["onnx_speedup"]], noted = speedups, [*noted, "onnx_speedup"]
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
