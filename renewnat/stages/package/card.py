"""A model's card: what it is, what it scores, where it fails, and on whose terms."""

from pathlib import Path
from typing import Any

from tabulate import tabulate

from renewnat.config.decoding import Decoding, listed
from renewnat.config.methods import BASE_MODELS
from renewnat.config.plugins import base_model_origin
from renewnat.config.pretrained import Pretrained
from renewnat.config.runs import Run
from renewnat.files import write_lines
from renewnat.runtime.model_folder import CARD_FILE
from renewnat.stages.data.noise import LABELS, METHOD

NO_CREDIT = "Its terms of use are not recorded. Give them under `credits` in the config."
WEAK = 0.9  # of the clean score, or of the names

Record = dict[str, Any]  # a run's score file
NoiseScores = dict[str, float]  # by kind


def with_teacher(credit: str | None, teacher: Pretrained) -> str:
    name = teacher.folder.name if teacher.folder else f"{teacher.model}@{teacher.revision}"
    if teacher.is_checkpoint:
        name = Path(teacher.model).name
    return f"{credit or NO_CREDIT} It learnt from `{name}`, whose licence may apply to it too."


def write_card(
    model: Path, run: Run, record: Record, credit: str | None, noise: dict[str, NoiseScores]
) -> None:
    """`noise` has this model's scores, and then any teacher's, by their headings."""
    text, command = run.direction.text, "renewnat translate FOLDER"
    if origin := base_model_origin(run.base_model):
        command += "".join(f" --plugin {file}" for file in origin.files)
    paragraphs = [
        f"# `{run.name}`",
        f"Translates from `{text.source}` to `{text.target}`: `{command}`.",
        _training(run, record),
        "## Domain and terms",
        f"It was trained on the corpus `{run.direction.corpus}`, and will do worse on other kinds "
        f"of text. {credit or NO_CREDIT}",
        "## Scores",
        *_scores(record),
    ]
    if noise:
        paragraphs += ["## Under noise", METHOD, _under_noise(noise)]
    failures = _failures(run, next(iter(noise.values()), {}))
    paragraphs += ["## Known failures", "\n".join(f"- {each}" for each in failures)]
    write_lines(model / CARD_FILE, "\n\n".join(paragraphs).splitlines())


def _training(run: Run, record: Record) -> str:
    network, updates = run.network, record["checkpoints"].get("updates", run.training.updates)
    kind = BASE_MODELS[run.base_model].label if run.base_model else "Transformer"
    if run.renews:
        kind += " with RenewNAT"
    said = (
        f"{kind}, with {network.encoder_layers} encoder and {network.decoder_layers} decoder "
        f"layers of width {network.width}."
    )
    if updates:
        text = "distilled" if run.distilled else "raw"
        start = f", starting from `{run.parent}`" if run.parent else ""
        said += f" It was trained for {updates:,} updates on {text} text{start}."
    else:
        said += f" It has the weights of `{run.parent}`."
    if record.get("tuned", {}).get("search", {}).get("trigram_weight"):
        said += " A trigram model of that text helps to choose its words."
    if record.get("uses_shortlist"):
        said += " On `native` it uses its shortlist, which cost nothing on the validation set."
    return said


def _scores(record: Record) -> list[str]:
    rows = {}  # by the way of decoding, which several systems may share
    for name, each in record["systems"].items():
        way = _described(Decoding(**each["decoding"]))
        if way not in rows or not name.startswith("variant-"):
            rows[way] = [f"`{name}`", way, each["bleu"], each["chrf"]]
    signature = next(iter(record["systems"].values()))["signature"]
    return [
        f"On the corpus's {len(record['source_lengths'].split()):,} test sentences. The engine "
        f"`native` is int8, and so is `ctranslate2` on a CPU. sacreBLEU: `{signature}`.",
        tabulate(rows.values(), ["System", "Decoding", "sacreBLEU", "chrF"], "github", ".2f"),
    ]


def _described(decoding: Decoding) -> str:
    settings = {"engine": decoding.engine} | decoding.given() | decoding.search
    settings.pop("search", None)
    return ", ".join(listed(settings))


def _under_noise(noise: dict[str, NoiseScores]) -> str:
    own = next(iter(noise.values()))
    rows = [[LABELS[kind], *(scores.get(kind) for scores in noise.values())] for kind in own]
    return tabulate(rows, ["The source", *noise], "github", ".1f")


def _failures(run: Run, noise: NoiseScores) -> list[str]:
    failures = ["It can drop or add a negation, and its confidence may not show that."]
    if not run.protects:
        failures.append("It has not learnt to pass numbers, addresses and placeholders unchanged.")
    if not run.tidies:
        failures.append(
            "It was trained without noise: it does badly on capitals, typos and new names."
        )
    for kind, score in noise.items():
        if kind == "names" and score < 100 * WEAK:
            failures.append(f"It changes {100 - score:.0f}% of made-up names.")
        elif kind != "names" and score < WEAK * noise["clean"]:
            failures.append(f"{LABELS[kind]}, it keeps {score / noise['clean']:.0%} of its score.")
    return failures
