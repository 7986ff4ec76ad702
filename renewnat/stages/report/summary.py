"""summary.csv: a row for each system that was scored."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from renewnat.config import external
from renewnat.config.decoding import Decoding
from renewnat.config.manifest import BASELINE, PRETRAINED, TEACHER, Row
from renewnat.config.old_formats import SEARCH_COLUMNS
from renewnat.config.runs import Direction
from renewnat.stages.report.results import Results

COLUMNS = ["system", "direction", "generated_corpus", "family", "sacrebleu"]
FAMILIES = {"teacher": "at", "baseline": "at", "nat": "nat", "external": "external"}
DECODINGS = {
    external.SYSTEM: "",
    "beam": "",
    "torch": "",
    "torch-npd": " w/ NPD",
    "torch-draft": " w/o MLM",
    "onnx": ", onnx int8",
    "onnx-npd": " w/ NPD, onnx int8",
    "onnx-shortlist": ", onnx int8 with the shortlist",
}


def _model(results: Results, name: str, run: dict[str, Any]) -> str:
    """From the stored run as it is: its base model may be a plug-in's, which is not at hand."""
    details = ", ".join(name.split(".")[3:-1])  # such as N6-K2 and raw
    if run["role"] == "external":
        return details
    if "pretrained" in run:
        return PRETRAINED
    if run["role"] == "teacher":
        return TEACHER
    if not run["base_model"]:
        return f"Transformer ({details})" if details else BASELINE
    label = results.base_model(run["base_model"]).label
    if run["network"]["renew_layers"]:
        label += " + RenewNAT"
    return f"{label} ({details})"


def _settings(decoding: Decoding | None) -> dict[str, Any]:
    if not decoding:
        return dict.fromkeys(["alpha", "delta", *SEARCH_COLUMNS])
    return {"alpha": decoding.alpha, "delta": decoding.delta} | SEARCH_COLUMNS | decoding.search


def _current_variants(results: Results, run: str) -> list[str]:
    """Its scores may still hold one that the config has dropped or changed since."""
    rows = (row for rows in results.artifacts.values() for row in rows if run in row.runs)
    current = {row.system for row in rows if results.complete(row.but(runs=(run,)))}
    return [name for name in results.runs[run]["systems"] if name in current - DECODINGS.keys()]


def _rows(results: Results) -> Iterator[dict[str, Any]]:
    for name in filter(results.runs.__contains__, results.manifest.run_ids):
        scores = results.runs[name]
        run, tuned = scores["run"], scores["tuned"] if scores["run"]["role"] == "nat" else None
        direction = Direction(**run["direction"]).name
        variants = _current_variants(results, name)
        for system in (*filter(scores["systems"].__contains__, DECODINGS), *variants):
            measured = scores["systems"][system]
            own = Decoding(**measured["decoding"])
            row = Row(label=system, direction=direction, runs=(name,), decoding=own, system=system)
            suffix = DECODINGS.get(system, f", {system}")
            yield {
                "system": _model(results, name, run) + suffix,
                "direction": direction,
                "generated_corpus": results.generated(direction),
                "family": FAMILIES[run["role"]],
                "sacrebleu": measured["bleu"],
                "sacrebleu_real_reference": next(
                    iter(results.values(row, "bleu_real_reference")), None
                ),
                **{key: measured[key] for key in ("tokenized_bleu", "chrf", "repetition")},
                "mean_ms": results.milliseconds(row),
                "speedup": results.speedup(row),
                **_settings(None if tuned is None else own.over(Decoding(**tuned))),
                "updates": results.updates(name) or "",
                "parameters": str(scores.get("parameters", "")),
                "role": run["role"],
                "seed": run.get("seed", ""),
                "run": name,
                "decoding": system,
                "signature": measured["signature"],
                "repetition_on": scores["repetition_on"],
                **({"status": "rehearsal"} if results.is_rehearsal else {}),
            }


def summary(results: Results) -> pd.DataFrame:
    rows = list(_rows(results))
    return pd.DataFrame(rows, columns=None if rows else COLUMNS)
