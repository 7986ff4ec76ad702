"""Score files as one frame, with a row for each system."""

from pathlib import Path
from typing import Any

import pandas as pd

from renewnat.files import read_json

BASE_MODELS = {"vanilla": "Vanilla NAT", "glat": "GLAT", "glat_dslp": "GLAT + DSLP"}
TRANSFORMERS = {"teacher": "Transformer teacher (raw text)", "baseline": "Transformer w/ KD"}


def model_label(scores: dict[str, Any], npd: bool) -> str:
    run, decoding = scores["run"], scores["decoding"]
    if run["role"] != "nat":
        return TRANSFORMERS[run["role"]]
    label = BASE_MODELS[run["base_model"]]
    if run["network"]["renew_layers"]:
        label += " + RenewNAT"
    if npd:
        ranker = ", ranked by the teacher" if decoding["ranker"] == "teacher" else ""
        label += f" w/ NPD (m={decoding['length_beam']}{ranker})"
    return label


def system_rows(scores: dict[str, Any]) -> list[dict[str, Any]]:
    run, direction = scores["run"], scores["run"]["direction"]
    rows = []
    for decoding, measured in scores["systems"].items():
        model, onnx = model_label(scores, decoding.endswith("npd")), decoding.startswith("onnx")
        rows.append(
            {
                "system": f"{model}, onnx int8" if onnx else model,
                "direction": "{corpus}.{source}-{target}".format(**direction),
                "generated_corpus": direction["generated"],
                "family": "nat" if run["role"] == "nat" else "at",
                "sacrebleu": measured["bleu"],
                "tokenized_bleu": measured["tokenized_bleu"],
                "chrf": measured["chrf"],
                "repetition": measured["repetition"],
                "alpha": scores.get("masking", {}).get("alpha"),
                "delta": scores.get("masking", {}).get("delta"),
                "parameters": scores.get("parameters"),
                "model": model,
                "onnx": onnx,
                "role": run["role"],
                "seed": run["seed"],
                "run": scores["name"],
                "decoding": decoding,
                "signature": measured["signature"],
            }
        )
    return rows


def timing_rows(timing: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "run": latency["run"],
            "decoding": latency["system"],
            "mean_ms": latency["mean_ms"],
            "hardware": timing["hardware"],
            "timed_sentences": timing["sentences"],
        }
        for latency in timing["latencies"]
    ]


def summarize(scores: list[Path], timings: list[Path]) -> pd.DataFrame:
    """Rows keep the order of `scores`. Only the first seed is timed, so others have no speed."""
    systems = pd.DataFrame(row for file in scores for row in system_rows(read_json(file)))
    latencies = pd.DataFrame(row for file in timings for row in timing_rows(read_json(file)))
    summary = systems.merge(latencies, on=["run", "decoding"], how="left")
    baseline = summary[summary["role"] == "baseline"].groupby("direction")["mean_ms"].first()
    summary["speedup"] = summary["direction"].map(baseline) / summary["mean_ms"]
    return summary.astype({"parameters": "Int64", "timed_sentences": "Int64"})
