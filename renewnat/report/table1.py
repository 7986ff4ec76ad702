"""Table 1 as measured and, apart from it, as published."""

from importlib.resources import files
from pathlib import Path

import pandas as pd

from renewnat.report.render import Table
from renewnat.report.summary import summarize

METRICS = {"tokenized_bleu": "BLEU", "sacrebleu": "sacreBLEU"}
SPEEDUPS = {"speedup": "Speed-up", "onnx_speedup": "Speed-up (onnx int8)"}


def over_seeds(summary: pd.DataFrame) -> pd.DataFrame:
    """A row for each direction and model, with the onnx engine's figures as extra columns."""
    keys = ["direction", "generated_corpus", "family", "model"]
    exact = summary[~summary["onnx"]].groupby(keys, sort=False)
    rows = exact.agg(
        seeds=("seed", "size"),
        tokenized_bleu=("tokenized_bleu", "mean"),
        tokenized_bleu_sd=("tokenized_bleu", "std"),
        sacrebleu=("sacrebleu", "mean"),
        sacrebleu_sd=("sacrebleu", "std"),
        speedup=("speedup", "first"),
        hardware=("hardware", "first"),
    )
    onnx = summary[summary["onnx"]].groupby(keys)[["sacrebleu", "speedup"]].mean()
    return rows.join(onnx.add_prefix("onnx_")).reset_index()


def _direction_label(direction: str, generated: bool = False) -> str:
    corpus, languages = direction.split(".")
    corpus += " (generated)" if generated and corpus != "generated" else ""
    return f"{corpus} {languages.upper().replace('-', '→')}"


def _score(mean: float, deviation: float) -> str:
    return f"{mean:.2f}" if pd.isna(deviation) else f"{mean:.2f} ± {deviation:.2f}"


def _speedup(ratio: float) -> str:
    return "-" if pd.isna(ratio) else f"{ratio:.1f}x"


def _notes(summary: pd.DataFrame) -> list[str]:
    timed = summary.dropna(subset="mean_ms")
    setups = timed[["hardware", "timed_sentences"]].drop_duplicates().itertuples(index=False)
    notes = [
        "BLEU is on cased Moses tokens, with hyphens split. sacreBLEU is on detokenized text: "
        f"{', '.join(summary['signature'].unique())}. Repeated words are not removed.",
        "Speed-up is at batch size 1, from raw text to raw text, over Transformer w/ KD in "
        "fairseq's beam search. Both sides run eager torch in fp32, except in the onnx column, "
        "which is timed on CPUs only. summary.csv has that engine's scores.",
        *(f"Timed on {count} test sentences. Hardware: {hardware}." for hardware, count in setups),
    ]
    if summary["direction"].nunique() > 1:
        notes.append("Speed-ups are the mean over the directions.")
    if (seeds := summary.loc[summary["role"] != "teacher", "seed"].nunique()) > 1:
        notes.append(f"Students: mean ± standard deviation over {seeds} seeds.")
    if summary["generated_corpus"].any():
        notes.insert(0, "Scores on a generated corpus check the pipeline, not the method.")
    return notes


def measured_table(summary: pd.DataFrame) -> Table:
    data = over_seeds(summary)
    models = data.groupby("model", sort=False)
    cells = pd.DataFrame({"Passes": models["family"].first().map({"at": "T", "nat": "1"})})
    for direction, rows in data.set_index("model").groupby("direction", sort=False):
        label = _direction_label(str(direction), bool(rows["generated_corpus"].any()))
        for metric, name in METRICS.items():
            cells[f"{label} {name}"] = rows[metric].combine(rows[f"{metric}_sd"], _score)
    for column, name in SPEEDUPS.items():
        cells[name] = models[column].mean().map(_speedup)
    cells = cells.fillna("-").rename_axis("Model").reset_index()
    return Table("Table 1, measured on the test set.", cells, _notes(summary), data)


def published_table() -> Table:
    with (files("renewnat.report") / "published/table1.csv").open("rb") as file:
        data = pd.read_csv(file, dtype=str)
    names = {"model": "Model", "published_by": "Published by", "passes": "Passes"}
    names |= {
        column: _direction_label(column) for column in data.columns if column.startswith("wmt")
    }
    cells = data.assign(speedup=data["speedup"] + "x").rename(columns=names | SPEEDUPS)
    notes = [
        "Tokenized BLEU, from Table 1 of 'RenewNAT: Renewing Potential Translation for "
        "Non-Autoregressive Transformer'. It timed its own rows on one Nvidia A5000, and quotes "
        "the others."
    ]
    caption = "Table 1, as published. Nothing in it was measured here."
    return Table(caption, cells.drop(columns="group").fillna("-"), notes, data)


def write(scores: list[Path], timings: list[Path], output: Path) -> None:
    summary = summarize(scores, timings)
    measured_table(summary).write(output / "table1")
    published_table().write(output / "table1-published")
    summary.to_csv(output / "summary.csv", index=False)
