"""Putting a MODEL folder together."""

import shutil
from pathlib import Path

from renewnat.config.models import Masking
from renewnat.files import read_json
from renewnat.study.runs import Run
from renewnat.text import model_folder
from renewnat.text.segmenter import vocabulary_hash
from renewnat.text.vocabulary import Vocabulary


def package(
    run: Run, weights: Path, graphs: Path, subwords: Path, tuning: Path, output: Path
) -> None:
    shutil.copytree(graphs, output, dirs_exist_ok=True)
    shutil.copyfile(weights, output / model_folder.WEIGHTS_FILE)
    shutil.copytree(subwords, output, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    model_folder.ModelConfig(
        format_version=model_folder.FORMAT_VERSION,
        run=run.name,
        text=run.direction.text,
        vocabulary_hash=vocabulary_hash(subwords),
        architecture=run.architecture(len(Vocabulary.load(subwords))),
        masking=Masking(**read_json(tuning)["masking"]),
    ).save(output)
