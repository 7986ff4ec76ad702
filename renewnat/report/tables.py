"""Tables 1-5 and the config's own, as measured."""

from typing import Any

import numpy as np
import pandas as pd

from renewnat.config.methods import BASE_MODELS
from renewnat.config.models import OwnSettings
from renewnat.evaluation.significance import LEVEL, RESAMPLES
from renewnat.report.render import Table
from renewnat.report.results import Results, direction_label
from renewnat.study.artifacts import Row, on_onnx
from renewnat.study.grid import PRETRAINED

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
QUALITY = ["tokenized_bleu", "sacrebleu", "sacrebleu_real_reference", "chrf"]
TABLES = {
    "table1": ("Table 1: translation quality and speed", QUALITY),
    "table2": ("Table 2: N decoder layers, of which K renew", QUALITY),
    "table3": ("Table 3: strategies for training the MLM half", QUALITY),
    "table4": ("Table 4: what the MLM half adds", ["tokenized_bleu", "repetition", "comet"]),
    "table5": ("Table 5: training on raw text", ["tokenized_bleu", "comet"]),
}
CAVEATS = {
    "table2": "All rows share one base model, so a deeper row's gain includes that of depth.",
    "table3": "Only the strategies that replace just masked tokens can fall back to their draft.",
}


def _title_and_metrics(results: Results, artifact: str) -> tuple[str, list[str]]:
    if artifact in TABLES:
        return TABLES[artifact]
    name = artifact.removeprefix("table-")
    title = results.config["tables"][name]["title"] or name
    return f"Table {name}: {title}", [*QUALITY, "repetition"]


def _settings(results: Results, row: Row) -> dict[str, Any]:
    """The run of a row's first seed, as far as it is known."""
    run = results.runs.get(row.runs[0], {}).get("run", {})
    return {
        "updates": run.get("training", {}).get("updates"),
        "in_paper": not run.get("base_model") or BASE_MODELS[run["base_model"]].in_paper,
    }


def _own(row: Row) -> OwnSettings:
    return OwnSettings.of(str(row.base_model), {})


def _passes(row: Row) -> str:
    """Through the decoder. A draft and its first renewal are one."""
    return str(max(1, row.decoding.over(_own(row).decoding).passes)) if row.base_model else "T"


def _distillation_note(row: Row, counts: dict[str, int]) -> str:
    copied = counts.get("copied", 0)
    failed = counts["empty"] + counts["unfinished"] + copied
    fates = "empty, copied or unfinished" if copied else "empty or unfinished"
    raw = counts.get("kept_raw", failed) / (failed + counts["distilled"])
    tests = counts.get("test_sources")
    return (
        f"{direction_label(row.direction)}: {failed:,} distilled lines were {fates}, "
        f"and {raw:.1%} of all kept their raw target."
        + f" The distilled text holds {tests} test sources."
        * bool(tests)
    )


def _record(results: Results, artifact: str, row: Row) -> dict[str, Any]:
    record: dict[str, Any] = {
        "model": row.label,
        "direction": row.direction,
        "generated_corpus": results.generated(row.direction),
        "status": "measured" if results.complete(row) else "missing",
        "seeds": len(row.runs),
        **_settings(results, row),
    }
    measured = {
        metric: results.comet(artifact, row)
        if metric == "comet"
        else results.values(row, STORED_AS.get(metric, metric))
        for metric in (*QUALITY, *_title_and_metrics(results, artifact)[1])
    }
    measured |= {MORE_TEST.format(name): found for name, found in results.more_tests(row).items()}
    for metric, found in measured.items():
        values = pd.Series(found, dtype=float)
        record |= {metric: values.mean(), f"{metric}_sd": values.std()}
    difference = results.difference(row, results.row(artifact, row.direction, row.base))
    rule = results.config["decoding"]["mask_by"]
    record[rule] = " ".join(f"{getattr(each, rule):g}" for each in results.decodings(row))
    record["renews_nothing"] = results.renews_nothing(row)
    record["base"] = row.base
    record["gain"], record["p"] = difference or (np.nan, np.nan)
    if artifact == "table1":
        record["speedup"] = results.speedup(row)
        record["onnx_speedup"] = results.speedup(on_onnx(row)) if row.base_model else np.nan
    elif artifact in results.speed_figures.values():
        record["speedup"] = results.speedup(row, artifact)
        record["mean_ms"] = results.milliseconds(row, artifact)
        record["batched_per_second"] = 1000 / results.milliseconds(row, artifact, "batched")
    if "speedup" in record:
        record["hardware"] = results.timing(artifact, row.direction).get("hardware")
    return record


def _cell(results: Results, record: dict[str, Any], metric: str) -> str:
    if metric == "comet" and not results.config["comet"]:
        return "not measured: none configured"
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
    rows, metrics = results.artifacts[artifact], _title_and_metrics(results, artifact)[1]
    notes = []
    if data["generated_corpus"].any():
        notes.append("Scores on a generated corpus check the pipeline, not the method.")
    notes.append(
        "BLEU is on Moses tokens: the corpus recipe's, or else cased with hyphens split. "
        "Repeated words are not removed."
    )
    texts = {row.direction: results.manifest.directions[row.direction].text for row in rows}
    notes += [
        f"{direction_label(direction)}: BLEU is on the tokens of sacreBLEU's {text.bleu_tokenizer}."
        for direction, text in texts.items()
        if text.bleu_tokenizer != "13a" and not text.moses
    ]
    if "sacrebleu" in metrics:
        signatures = {signature for row in rows for signature in results.values(row, "signature")}
        shown = " ".join(sorted(map(str, signatures)))
        notes.append(f"sacreBLEU and chrF are on detokenized text. {shown}")
    notes += [
        f"{direction_label(direction)}: the references have their {lack} removed, like the "
        "training text, for every metric but sacreBLEU (real reference)."
        for direction, lack in _references_lack(results, rows).items()
    ]
    base = "its base model" if artifact in TABLES else next((r.base for r in rows if r.base), "-")
    notes.append(f"† differs from {base} at p < {LEVEL} (paired bootstrap, {RESAMPLES} samples).")
    if artifact in CAVEATS:
        notes.append(CAVEATS[artifact])
    if not data["in_paper"].all():
        notes.append("§ is not in the paper.")
    scored = [(row, results.runs.get(row.runs[0], {})) for row in rows]
    notes += dict.fromkeys(
        f"{direction_label(row.direction)}: {run['unalignable']:,} of {run['training_pairs']:,} "
        f"training pairs are too long for {_own(row).draft_name}, and take no draft loss."
        for row, run in scored
        if "unalignable" in run
    )
    notes += dict.fromkeys(
        _distillation_note(row, run["distillation"])
        for row, run in scored
        if run.get("distillation")
    )
    notes += dict.fromkeys(
        f"{direction_label(row.direction)}: the teacher is {teacher['model']}, in int8"
        + (f", at commit {run['hub_commit']}." if run["hub_commit"] else ".")
        for row, run in scored
        if (teacher := run.get("run", {}).get("pretrained"))
    )
    if data["renews_nothing"].any():
        notes.append("‡ is the draft alone: on the validation set, renewing nothing scored best.")
    if data["seeds"].max() > 1:
        notes.append(f"± is the standard deviation over {data['seeds'].max()} seeds.")
    else:
        notes.append(
            "Each model is trained once, and p ignores how much another seed would change."
        )
    notes += [
        f"{method.label} counts each length's probability when it ranks its candidates."
        for name, method in BASE_MODELS.items()
        if method.weighs_length and any(row.base_model == name for row in rows)
    ]
    if "comet" in metrics:
        notes.append(f"COMET model: {results.config['comet'] or 'none (see the setting comet)'}.")
    if artifact == "table1":
        reference = results.reference(rows[0].direction)
        search = "its" if reference == PRETRAINED else "fairseq's"
        notes.append(
            f"Speed-up is at batch size 1, from raw text to raw text, over {reference} in "
            f"{search} beam search, as the mean over the directions. Both sides run eager torch "
            "(fp32 on a CPU, fp16 on a GPU), except in the onnx column, which is for CPUs only."
            + " Only a pretrained teacher runs on CTranslate2 instead."
            * any(r.label == PRETRAINED for r in rows)
        )
        if results.config["decoding"]["ranker"] == "teacher":
            notes.append("NPD's time includes the teacher, on CTranslate2.")
    elif "speedup" in data:
        notes.append(
            f"Times are from raw text to raw text. Speed-up is at batch size 1, over {base}, and "
            f"batches have {results.batch_sizes} sentences."
        )
    timings = filter(None, (results.timing(artifact, row.direction) for row in rows))
    setups = {(each["sentences"], each["hardware"]) for each in timings}
    notes += [f"Timed on {n} test sentences. Hardware: {name}." for n, name in sorted(setups)]
    return notes


def measured_table(results: Results, artifact: str) -> Table:
    rows, (title, metrics) = results.artifacts[artifact], _title_and_metrics(results, artifact)
    records = [_record(results, artifact, row) for row in rows]
    normalized = _references_lack(results, rows)
    cells: dict[str, dict[str, str]] = {row.label: {"Model": row.label} for row in rows}
    for row, record in zip(rows, records, strict=True):
        direction = direction_label(row.direction, record["generated_corpus"])
        if not record["in_paper"]:
            cells[row.label]["Model"] = f"{row.label} §"
        if "speedup" in record:
            cells[row.label]["Passes"] = _passes(row)
        if artifact not in TABLES and record["updates"]:
            cells[row.label][f"{direction} Updates"] = f"{record['updates']:,}"
        for metric in metrics:
            if metric != "sacrebleu_real_reference" or row.direction in normalized:
                cells[row.label][f"{direction} {HEADINGS[metric]}"] = _cell(results, record, metric)
        for test in results.more_tests(row):
            cell = _cell(results, record, MORE_TEST.format(test))
            cells[row.label][f"{direction} sacreBLEU ({test})"] = cell
        for key, shown in TIMES.items() if "mean_ms" in record else ():
            cell = "missing" if np.isnan(record[key]) else shown.format(record[key])
            cells[row.label][f"{direction} {HEADINGS[key]}"] = cell
    data, text = pd.DataFrame(records), pd.DataFrame(cells.values())
    if artifact == "table1":
        speedups = data.groupby("model", sort=False)[["speedup", "onnx_speedup"]].mean(skipna=False)
        # With a user's distilled text and no baseline, there is no Transformer to compare with.
        expected = any(row.label == results.reference(row.direction) for row in rows)
        for column, absent in (("speedup", "missing" if expected else "-"), ("onnx_speedup", "-")):
            ratios = speedups[column]
            text[HEADINGS[column]] = [absent if np.isnan(r) else f"{r:.1f}x" for r in ratios]
    notes = _notes(results, artifact, data)
    return Table(f"{title}. Measured on the test set.", text.fillna("-"), notes, data)
