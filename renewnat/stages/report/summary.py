"""summary.csv: a row for each system that was scored."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from renewnat.config import external
from renewnat.config.decoding import Decoding
from renewnat.config.manifest import BASELINE, PRETRAINED, TEACHER, Row, Split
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


def _current_systems(results: Results, run: str, split: Split) -> list[str]:
    """Its scores may still hold one that the config has dropped or changed since."""
    rows = (row for row in results.rows_on(split) if run in row.runs)
    current = {row.system for row in rows if results.complete(row.but(runs=(run,)))}
    scored = results.runs[run]["systems"]
    if split == "valid":
        return [name for name in scored if name in current]
    usual = [name for name in DECODINGS if name in scored]
    return usual + [name for name in scored if name in current - DECODINGS.keys()]


def _test_scores(results: Results, row: Row, measured: dict[str, Any]) -> dict[str, Any]:
    return {
        "sacrebleu": measured["bleu"],
        "sacrebleu_real_reference": next(iter(results.values(row, "bleu_real_reference")), None),
        **{key: measured[key] for key in ("tokenized_bleu", "chrf", "repetition")},
        "mean_ms": results.milliseconds(row),
        "speedup": results.speedup(row),
    }


def _valid_score(scores: dict[str, Any], system: str) -> float | None:
    """Older files have only that of a NAT model's plain decoding."""
    plain = scores.get("valid_sacrebleu") if system == "torch" else None
    return scores["systems"][system].get("valid_bleu", plain)


def _rows(results: Results, split: Split) -> Iterator[dict[str, Any]]:
    for name in filter(results.runs.__contains__, results.manifest.run_ids):
        scores = results.runs[name]
        run, tuned = scores["run"], scores["tuned"] if scores["run"]["role"] == "nat" else None
        direction = Direction(**run["direction"]).name
        for system in _current_systems(results, name, split):
            measured = scores["systems"][system]
            own = Decoding(**measured["decoding"])
            row = Row(label=system, direction=direction, runs=(name,), decoding=own, system=system)
            is_test = split == "test"
            label = _model(results, name, run) + DECODINGS.get(system, f", {system}")
            yield {
                "system": own.marked(label),
                "direction": direction,
                "generated_corpus": results.generated(direction),
                "family": FAMILIES[run["role"]],
                **(_test_scores(results, row, measured) if is_test else {"sacrebleu": None}),
                **_settings(None if tuned is None else own.over(Decoding(**tuned))),
                "updates": results.updates(name) or "",
                "parameters": str(scores.get("parameters", "")),
                "role": run["role"],
                "seed": run.get("seed", ""),
                "run": name,
                "decoding": system,
                "signature": measured["signature"],
                "repetition_on": scores["repetition_on"],
                "valid_sacrebleu": _valid_score(scores, system) if is_test else measured["bleu"],
                **({"status": "rehearsal"} if results.is_rehearsal else {}),
            }


def summary(results: Results) -> pd.DataFrame:
    """A system that has met only the validation set has no test scores."""
    rows = list(_rows(results, "test"))
    tested = {(row["run"], row["decoding"]) for row in rows}
    for row in _rows(results.on_validation(), "valid"):
        if (row["run"], row["decoding"]) not in tested:
            rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else COLUMNS)
