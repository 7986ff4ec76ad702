"""A MODEL's card: what it is, what it scores, and on whose terms."""

from pathlib import Path
from typing import Any

from tabulate import tabulate

from renewnat.config.methods import BASE_MODELS
from renewnat.config.plugins import base_model_origin
from renewnat.config.pretrained import Pretrained
from renewnat.config.runs import Run
from renewnat.files import write_lines
from renewnat.runtime.model_folder import CARD_FILE

NO_CREDIT = "Its terms are not recorded here: the config's `credits` can give them."


def with_teacher(credit: str | None, teacher: Pretrained) -> str:
    name = teacher.folder.name if teacher.folder else f"{teacher.model}@{teacher.revision}"
    return f"{credit or NO_CREDIT} It learnt from `{name}`, whose licence may bind it too."


def write_card(model: Path, run: Run, record: dict[str, Any], credit: str | None) -> None:
    """`record` is the content of the run's score file."""
    text, network = run.direction.text, run.network
    updates = record["checkpoints"].get("updates", run.training.updates)
    kind = BASE_MODELS[run.base_model].label if run.base_model else "Transformer"
    scores = [
        [f"`{name}`", _described(each["decoding"]), each["bleu"], each["chrf"]]
        for name, each in record["systems"].items()
    ]
    signature = next(iter(record["systems"].values()))["signature"]
    trigrams = record.get("tuned", {}).get("search", {}).get("trigram_weight")
    command = "renewnat translate FOLDER"
    if origin := base_model_origin(run.base_model):
        command += "".join(f" --plugin {file}" for file in origin.files)
    paragraphs = [
        f"# `{run.name}`",
        f"Translates from `{text.source}` to `{text.target}`: `{command}`.",
        f"{kind}{' with RenewNAT' * run.renews}, with {network.encoder_layers} encoder and "
        f"{network.decoder_layers} decoder layers of width {network.width}. It was trained for "
        f"{updates:,} updates on {'distilled' if run.distilled else 'raw'} text"
        + (f", starting from `{run.parent}`." if run.parent else ".")
        + (" A trigram model of that text helps to choose its words." if trigrams else ""),
        "## Domain and terms",
        f"It was trained on the corpus `{run.direction.corpus}`, and will do worse on other kinds "
        f"of text. {credit or NO_CREDIT}",
        "## Scores",
        f"On the corpus's {len(record['source_lengths'].split()):,} test sentences. The engines "
        f"`native` and `onnx` are int8, and so is `ctranslate2` on a CPU. "
        f"sacreBLEU: `{signature}`.",
        tabulate(scores, ["System", "Decoding", "sacreBLEU", "chrF"], "github", floatfmt=".2f"),
    ]
    write_lines(model / CARD_FILE, "\n\n".join(paragraphs).splitlines())


def _described(decoding: dict[str, Any]) -> str:
    return ", ".join(f"{key}: {value}" for key, value in decoding.items()) or "as stored"
