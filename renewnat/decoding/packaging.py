"""Putting a MODEL folder together."""

import shutil
from pathlib import Path

from renewnat.config.models import Masking
from renewnat.files import read_json
from renewnat.study import Run
from renewnat.text import model_folder
from renewnat.text.segmenter import SUBWORD_FILES, vocabulary_hash
from renewnat.text.vocabulary import Vocabulary


def package(
    run: Run, weights: Path, graphs: Path, subwords: Path, tuning: Path, output: Path
) -> None:
    shutil.copytree(graphs, output, dirs_exist_ok=True)
    shutil.copyfile(weights, output / model_folder.WEIGHTS_FILE)
    for name in SUBWORD_FILES:
        shutil.copyfile(subwords / name, output / name)
    source, target = run.direction.source, run.direction.target
    model_folder.ModelConfig(
        format_version=model_folder.FORMAT_VERSION,
        run=run.name,
        text=model_folder.Text(source=source, target=target, subwords="sentencepiece"),
        vocabulary_hash=vocabulary_hash(subwords),
        architecture=run.architecture(len(Vocabulary.load(subwords))),
        masking=Masking(**read_json(tuning)["masking"]),
    ).save(output)
