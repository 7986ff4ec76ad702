"""What a paper's appendix needs of a table: its rows' settings, and their output side by side."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from renewnat.config import sweeps
from renewnat.config.decoding import Decoding
from renewnat.config.manifest import Row
from renewnat.stages.report.notes import paragraph
from renewnat.stages.report.render import Table, latex
from renewnat.stages.report.results import Results, direction_label

Record = dict[str, Any]

HEADINGS = {
    "encoder_layers": "Enc.",
    "decoder_layers": "N",
    "renew_layers": "K",
    "width": "Width",
    "feed_forward": "FF",
    "heads": "Heads",
    "dropout": "Dropout",
    "parameters": "Params (M)",
    "updates": "Updates",
    "batch_tokens": "Batch",
    "learning_rate": "LR",
    "text": "Text",
    "seeds": "Seeds",
}
PLAIN = "plain"
# These are not listed among a row's differences.
UNSAID = "model", "direction", "base_model", "decoding", "validation_alpha", "rank_by"


def _number(table: str) -> str:
    return table.removeprefix("table").removeprefix("-")


def _in_words(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in settings.items())


def _decoding(results: Results, row: Row) -> str:
    """With what the validation set chose, for each seed where they differ."""
    chosen = []
    for run in row.runs:
        used = row.decoding.over(Decoding(**results.runs[run].get("tuned", {})))
        settings = {key: value for key, value in used if value != getattr(Decoding(), key)}
        if used.length_beam == 1:
            settings.pop("length_weight", None)
        chosen.append(_in_words(settings.pop("search", {}) | settings) or PLAIN)
    return chosen[0] if len(set(chosen)) == 1 else "; ".join(chosen)


def _settings(results: Results, row: Row) -> Record:
    record: Record = {"model": row.label, "direction": row.direction}
    scores = results.runs[row.runs[0]] if results.complete(row) else {"run": {}}
    run = scores["run"]
    if "network" not in run:  # it is missing, or was not trained here
        return record
    training = dict(run["training"])
    for options in ("strategy_options", "draft_loss_options"):
        training.pop(options, None)  # they are among those below, with their defaults
    record |= {"base_model": run["base_model"], "parameters": scores.get("parameters")}
    record |= run["network"] | training | {"updates": results.mean_updates(row)}
    stored = {f"{run['base_model']}.{key}": value for key, value in run.get("settings", {}).items()}
    record |= scores.get("more_settings", stored)
    record |= {"text": "distilled" if run["distilled"] else "raw", "seeds": len(row.runs)}
    return record | {"parent": run.get("parent"), "decoding": _decoding(results, row)}


def _cell(key: str, value: Any) -> str:
    if value is None:
        return "-"
    if key == "parameters":
        return f"{value / 1e6:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _differences(record: Record, first: Record) -> str:
    others = {}
    for key, value in record.items():
        if key not in (*HEADINGS, *UNSAID) and value != first.get(key):
            others[key] = value
    return _in_words(others)


def _on_the_text(results: Results, rows: tuple[Row, ...]) -> Iterator[str]:
    for row in rows:
        scores, name = results.runs.get(row.runs[0], {}), direction_label(row.direction)
        corpus = results.corpora.get(results.manifest.directions[row.direction].corpus_id, {})
        if "left_out" in corpus:
            yield (
                f"{name}: {corpus['left_out']:,} training pairs were left out, because they share "
                "a sentence with the validation or the test set."
            )
        if "unalignable" in scores:
            draft = results.base_model(str(row.base_model)).draft_name
            yield (
                f"{name}: {scores['unalignable']:,} of {scores['training_pairs']:,} training "
                f"pairs are too long for {draft}, and take no draft loss."
            )
        if scores.get("distillation"):
            yield f"{name}: {_on_distillation(scores['distillation'])}"


def _on_distillation(counts: dict[str, int]) -> str:
    copied = counts.get("copied", 0)
    failed = counts["empty"] + counts["unfinished"] + copied
    fates = "empty, copied or unfinished" if copied else "empty or unfinished"
    raw = counts.get("kept_raw", failed) / (failed + counts["distilled"])
    return f"{failed:,} distilled lines were {fates}, and {raw:.1%} of all kept their raw target."


def settings(results: Results, table: str) -> Table:
    rows = results.artifacts[table]
    records = [_settings(results, row) for row in rows]
    has_directions = len({row.direction for row in rows}) > 1
    lines, decodings, others = [], [], []
    latex_names = {}
    first: dict[bool, Record] = {}  # of the Transformers, and of the NAT models
    for row, record in zip(rows, records, strict=True):
        suffix = f", {direction_label(row.direction)}" if has_directions else ""
        name = row.label + suffix
        if row.latex_label:
            latex_names[name] = row.latex_label + latex(suffix)
        cells = {heading: _cell(key, record.get(key)) for key, heading in HEADINGS.items()}
        lines.append({"Model": name} | cells)
        if "decoding" not in record:
            continue
        like = first.setdefault(bool(row.base_model), record)
        if record["decoding"] != PLAIN:
            decodings.append(f"{name} is decoded with {record['decoding']}.")
        if differences := _differences(record, like):
            others.append(f"{name} has {differences}, unlike {like['model']}.")
    notes = [
        "The batch is in tokens, and LR is the highest learning rate.",
        *paragraph("Decoding", decodings),
        *paragraph("Other settings", others),
        *paragraph("Training text", _on_the_text(results, rows)),
        "The CSV file has every setting.",
    ]
    return Table(
        f"Table {_number(table)}, settings: sizes and settings of each row.",
        pd.DataFrame(lines),
        notes,
        pd.DataFrame(records, dtype=object),
        latex_names=latex_names,
    )


def candidates(results: Results, table: str) -> Table | None:
    """Of the sweeps behind a table's rows, if it has any."""
    behind = {sweeps.sweep_of(name) for row in results.artifacts[table] for name in row.when}
    records: list[Record] = []
    for name in filter(behind.__contains__, results.manifest.sweeps):
        for row in results.candidates(name):
            about = {"variant": row.key, "direction": row.direction, "candidate": row.label}
            outcome = {"valid_sacrebleu": results.valid_sacrebleu(row)}
            outcome["chosen"] = row.when[-1] in results.winners
            records.append(about | outcome | {"run": row.runs[0]})
    if not records:
        return None
    lines = []
    for each in records:
        score = "missing" if np.isnan(each["valid_sacrebleu"]) else f"{each['valid_sacrebleu']:.2f}"
        where = each["variant"], direction_label(each["direction"]), each["candidate"]
        lines.append([*where, score, "yes" if each["chosen"] else ""])
    return Table(
        f"Table {_number(table)}, candidates: every combination that a sweep tried.",
        pd.DataFrame(lines, columns=["Variant", "Direction", "Candidate", "sacreBLEU", "Chosen"]),
        ["The scores are on the validation set, with the first seed."],
        pd.DataFrame(records),
    )


def examples(results: Results, table: str) -> Table | None:
    """The same test sentences from each row's first seed. None if the scores quote no text."""
    lines, sections = [], []
    rows = [row for row in results.artifacts[table] if results.quoted(row)]
    for direction in dict.fromkeys(row.direction for row in rows):
        own = [row for row in rows if row.direction == direction]
        test = results.runs[own[0].runs[0]]["quoted"]
        for index, pair in enumerate(zip(test["sources"], test["references"], strict=True)):
            example = [("Source", pair[0]), ("Reference", pair[1])]
            example += [(row.label, results.quoted(row)[index]) for row in own]
            lines += example
            sections += [f"{direction} {index}"] * len(example)
    if not lines:
        return None
    split = "validation" if results.is_on_validation(table) else "test"
    return Table(
        f"Table {_number(table)}, examples: the same sentences from each system.",
        pd.DataFrame(lines, columns=["System", "Sentence"]),
        [f"The sentences are spread evenly over the {split} set, and not chosen."],
        None,
        sections=sections,
        latex_names={row.label: row.latex_label for row in rows if row.latex_label},
        is_prose=True,
    )
