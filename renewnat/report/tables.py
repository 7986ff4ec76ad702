"""Tables 1-5, as measured."""

from typing import Any

import numpy as np
import pandas as pd

from renewnat.evaluation.significance import LEVEL, RESAMPLES
from renewnat.report.render import Table
from renewnat.report.results import Results, direction_label
from renewnat.study.artifacts import Row

HEADINGS = {
    "tokenized_bleu": "BLEU",
    "sacrebleu": "sacreBLEU",
    "sacrebleu_real_reference": "sacreBLEU (real reference)",
    "chrf": "chrF",
    "repetition": "Rep. %",
    "comet": "COMET",
    "speedup": "Speed-up",
    "onnx_speedup": "Speed-up (onnx int8)",
}
STORED_AS = {"sacrebleu": "bleu", "sacrebleu_real_reference": "bleu_real_reference"}
QUALITY = ["tokenized_bleu", "sacrebleu", "sacrebleu_real_reference", "chrf"]
TABLES = {
    "table1": ("Table 1: translation quality and speed", QUALITY),
    "table2": ("Table 2: N decoder layers, of which K renew", QUALITY),
    "table3": ("Table 3: strategies for training the MLM half", QUALITY),
    "table4": ("Table 4: what the MLM half adds", ["tokenized_bleu", "repetition", "comet"]),
    "table5": ("Table 5: training on raw text", ["tokenized_bleu", "comet"]),
}


def _record(results: Results, artifact: str, row: Row) -> dict[str, Any]:
    record: dict[str, Any] = {
        "model": row.label,
        "direction": row.direction,
        "generated_corpus": results.generated(row.direction),
        "status": "measured" if results.complete(row) else "missing",
        "seeds": len(row.runs),
    }
    for metric in dict.fromkeys([*QUALITY, *TABLES[artifact][1]]):
        found = (
            results.comet(artifact, row)
            if metric == "comet"
            else results.values(row, STORED_AS.get(metric, metric))
        )
        values = pd.Series(found, dtype=float)
        record |= {metric: values.mean(), f"{metric}_sd": values.std()}
    difference = results.difference(row, results.row(artifact, row.direction, row.base))
    rule = results.config["decoding"]["mask_by"]
    record[rule] = " ".join(f"{masking[rule]:g}" for masking in results.maskings(row))
    record["renews_nothing"] = results.renews_nothing(row)
    record["base"] = row.base
    record["gain"], record["p"] = difference or (np.nan, np.nan)
    if artifact == "table1":
        onnx = row.system.replace("torch", "onnx") if row.system != "beam" else ""
        record["speedup"] = results.speedup(row.direction, row.runs[0], row.system)
        record["onnx_speedup"] = results.speedup(row.direction, row.runs[0], onnx)
        record["hardware"] = results.timings.get(row.direction, {}).get("hardware")
    return record


def _cell(results: Results, record: dict[str, Any], metric: str) -> str:
    if metric == "comet" and not results.config["comet"]:
        return "not configured"
    if np.isnan(record[metric]):
        return "missing"
    deviation = "" if np.isnan(record[f"{metric}_sd"]) else f" ± {record[f'{metric}_sd']:.2f}"
    marks = "†" * bool(record["p"] < LEVEL) + "‡" * record["renews_nothing"]
    return f"{record[metric]:.2f}{deviation}{marks if metric == 'tokenized_bleu' else ''}"


def _references_lack(results: Results, rows: tuple[Row, ...]) -> dict[str, str]:
    scored = [row for row in rows if results.complete(row)]
    lacks = {row.direction: results.runs[row.runs[0]]["references_lack"] for row in scored}
    return {direction: lack for direction, lack in lacks.items() if lack}


def _notes(results: Results, artifact: str, data: pd.DataFrame) -> list[str]:
    rows, metrics = results.artifacts[artifact], TABLES[artifact][1]
    notes = []
    if data["generated_corpus"].any():
        notes.append("Scores on a generated corpus check the pipeline, not the method.")
    notes.append(
        "BLEU is on Moses tokens: the corpus recipe's, or else cased with hyphens split. "
        "Repeated words are not removed."
    )
    if "sacrebleu" in metrics:
        signatures = {signature for row in rows for signature in results.values(row, "signature")}
        notes.append(
            f"sacreBLEU and chrF are on detokenized text. {' '.join(map(str, signatures))}"
        )
    notes += [
        f"{direction_label(direction)}: the references have their {lack} removed, like the "
        "training text, for every metric but sacreBLEU (real reference)."
        for direction, lack in _references_lack(results, rows).items()
    ]
    notes.append(
        f"† differs from its base model at p < {LEVEL} (paired bootstrap, {RESAMPLES} samples)."
    )
    if data["renews_nothing"].any():
        notes.append("‡ is the draft alone: on the validation set, renewing nothing scored best.")
    if data["seeds"].max() > 1:
        notes.append(f"± is the standard deviation over {data['seeds'].max()} seeds.")
    if "comet" in metrics:
        notes.append(f"COMET model: {results.config['comet'] or 'none (see the setting comet)'}.")
    if artifact == "table1":
        notes.append(
            "Speed-up is at batch size 1, from raw text to raw text, over Transformer w/ KD in "
            "fairseq's beam search, as the mean over the directions. Both sides run eager torch in "
            "fp32, except in the onnx column, which is timed on CPUs only."
        )
        if results.config["decoding"]["ranker"] == "teacher":
            notes.append("NPD's time includes the teacher, on CTranslate2 on the CPU.")
        setups = {(each["sentences"], each["hardware"]) for each in results.timings.values()}
        notes += [f"Timed on {n} test sentences. Hardware: {name}." for n, name in sorted(setups)]
    return notes


def measured_table(results: Results, artifact: str) -> Table:
    rows, (title, metrics) = results.artifacts[artifact], TABLES[artifact]
    records = [_record(results, artifact, row) for row in rows]
    normalized = _references_lack(results, rows)
    cells: dict[str, dict[str, str]] = {row.label: {"Model": row.label} for row in rows}
    for row, record in zip(rows, records, strict=True):
        direction = direction_label(row.direction, record["generated_corpus"])
        if artifact == "table1":
            cells[row.label]["Passes"] = "T" if row.system == "beam" else "1"
        for metric in metrics:
            if metric != "sacrebleu_real_reference" or row.direction in normalized:
                cells[row.label][f"{direction} {HEADINGS[metric]}"] = _cell(results, record, metric)
    data, text = pd.DataFrame(records), pd.DataFrame(cells.values())
    if artifact == "table1":
        speedups = data.groupby("model", sort=False)[["speedup", "onnx_speedup"]].mean(skipna=False)
        for column, absent in (("speedup", "missing"), ("onnx_speedup", "-")):
            ratios = speedups[column]
            text[HEADINGS[column]] = [absent if np.isnan(r) else f"{r:.1f}x" for r in ratios]
    notes = _notes(results, artifact, data)
    return Table(f"{title}. Measured on the test set.", text.fillna("-"), notes, data)
