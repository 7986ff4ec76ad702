"""summary.csv: a row for each system that was scored."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from renewnat.config.methods import BASE_MODELS
from renewnat.config.runs import Run
from renewnat.report.results import Results
from renewnat.study.artifacts import BASELINE, TEACHER

COLUMNS = ["system", "direction", "generated_corpus", "family", "sacrebleu"]
DECODINGS = {
    "beam": "",
    "torch": "",
    "torch-npd": " w/ NPD",
    "torch-draft": " w/o MLM",
    "onnx": ", onnx int8",
    "onnx-npd": " w/ NPD, onnx int8",
    "onnx-shortlist": ", onnx int8 with the shortlist",
}


def _model(run: Run) -> str:
    if not run.base_model:
        return TEACHER if run.role == "teacher" else BASELINE
    details = run.name.split(".")[3:-1]  # such as N6-K2 and raw
    return f"{BASE_MODELS[run.base_model].label}{' + RenewNAT' * run.renews} ({', '.join(details)})"


def _rows(results: Results) -> Iterator[dict[str, Any]]:
    for name in filter(results.runs.__contains__, results.manifest.run_ids):
        scores = results.runs[name]
        run, masking = Run(**scores["run"]), scores.get("masking", {})
        for system, suffix in DECODINGS.items():
            if system not in scores["systems"]:
                continue
            measured, direction = scores["systems"][system], run.direction.name
            yield {
                "system": _model(run) + suffix,
                "direction": direction,
                "generated_corpus": run.direction.generated,
                "family": "nat" if run.role == "nat" else "at",
                "sacrebleu": measured["bleu"],
                "sacrebleu_real_reference": measured["bleu_real_reference"],
                **{key: measured[key] for key in ("tokenized_bleu", "chrf", "repetition")},
                "mean_ms": results.milliseconds(direction, name, system),
                "speedup": results.speedup(direction, name, system),
                "alpha": masking.get("alpha"),
                "delta": masking.get("delta"),
                "blank_penalty": scores.get("blank_penalty"),
                "updates": run.training.updates,
                "parameters": str(scores.get("parameters", "")),
                "role": run.role,
                "seed": run.seed,
                "run": name,
                "decoding": system,
                "signature": measured["signature"],
            }


def summary(results: Results) -> pd.DataFrame:
    rows = list(_rows(results))
    return pd.DataFrame(rows, columns=None if rows else COLUMNS)
