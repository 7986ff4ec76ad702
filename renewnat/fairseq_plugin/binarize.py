"""Segmented text to fairseq's binary format."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from fairseq import options
from fairseq_cli import preprocess

from renewnat.config.runs import Direction
from renewnat.text.segmenter import subword_files
from renewnat.text.vocabulary import Vocabulary


def binarize(
    direction: Direction, train: Path, pieces: Path, subwords: Path, threads: int, output: Path
) -> None:
    """`train` is raw or distilled. Validation always keeps the corpus's own references."""
    with TemporaryDirectory() as scratch:
        dictionary = Path(scratch) / "dict.txt"
        Vocabulary.load(subwords).save_for_fairseq(dictionary)
        flags = [
            f"--source-lang={direction.text.source}",
            f"--target-lang={direction.text.target}",
            f"--trainpref={train / 'train'}",
            f"--validpref={pieces / 'valid'}",
            f"--srcdict={dictionary}",
            "--joined-dictionary",
            f"--workers={threads}",
            f"--destdir={output}",
        ]
        preprocess.main(options.get_preprocessing_parser().parse_args(flags))
    # NAT validation scores text, not ids.
    for file in subword_files(subwords):
        shutil.copyfile(file, output / file.name)
    shutil.copyfile(pieces / f"valid.{direction.text.target}", output / "references.txt")
