"""A run's score file: all that a report may say about it."""

import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from renewnat.config.models import Decoding
from renewnat.evaluation.metrics import score, tokenized_bleu
from renewnat.files import read_json, read_lines, write_json
from renewnat.study import Run

FORMAT_VERSION = 1


def provenance() -> dict[str, Any]:
    checkout = Path(__file__).parents[2]
    commit = None
    if (checkout / ".git").exists():
        command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12"]
        commit = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    packages = ("renewnat", "torch", "ctranslate2", "onnxruntime", "sacrebleu")
    return {"commit": commit, "versions": {package: version(package) for package in packages}}


def score_run(
    run: Run,
    decoding: Decoding,
    translations: Path,
    text: Path,
    trained: Path,
    facts: list[Path],
    output: Path,
) -> None:
    """`facts` are JSON files from earlier steps, such as the tuning, which are kept as they are."""
    _, references = run.direction.read(text, "test")
    systems = {}
    for file in sorted(translations.glob("*.txt"), key=lambda file: file.stem):
        hypotheses = list(read_lines(file))
        tokenized = tokenized_bleu(hypotheses, references, run.direction.target)
        systems[file.stem] = score(hypotheses, references) | {"tokenized_bleu": tokenized}
    write_json(
        output,
        {
            "format_version": FORMAT_VERSION,
            "name": run.name,
            "run": run.model_dump(mode="json"),
            "decoding": decoding.model_dump(mode="json"),
            "systems": systems,
            "checkpoints": read_json(trained),
            **{key: value for file in facts for key, value in read_json(file).items()},
            "provenance": provenance(),
        },
    )
