"""Putting a MODEL folder together."""

import shutil
from pathlib import Path

from renewnat.config.runs import Run
from renewnat.files import read_json, sha256
from renewnat.runtime import model_folder
from renewnat.text.segmenter import check_weights, subword_files, vocabulary_hash
from renewnat.text.vocabulary import Vocabulary


def package(
    run: Run,
    weights: Path,
    graphs: Path,
    shortlist: Path,
    subwords: Path,
    tuning: Path,
    output: Path,
) -> None:
    check_weights(weights, subwords)
    parts = {file.name: file for file in sorted(graphs.glob("*.onnx*"))}
    parts |= {model_folder.WEIGHTS_FILE: weights, model_folder.SHORTLIST_FILE: shortlist}
    output.mkdir(parents=True, exist_ok=True)
    for name, file in (parts | {file.name: file for file in subword_files(subwords)}).items():
        shutil.copyfile(file, output / name)
    architecture = run.architecture(len(Vocabulary.load(subwords)))
    model_folder.ModelConfig(
        format_version=model_folder.FORMAT_VERSION,
        run=run.name,
        text=run.direction.text,
        vocabulary_hash=vocabulary_hash(subwords),
        architecture=architecture,
        seal=model_folder.seal(run.direction.text, architecture),
        decoding=read_json(tuning)["tuned"],
        sha256={name: sha256(output / name) for name in parts},
    ).save(output)


def choose_best(models: list[Path], tunings: list[Path], output: Path) -> None:
    """Copy the MODEL with the best validation score."""
    scores = [read_json(tuning)["valid_sacrebleu"] for tuning in tunings]
    shutil.copytree(models[scores.index(max(scores))], output)
