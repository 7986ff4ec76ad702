"""Segmented text to fairseq's binary format.

fairseq-preprocess writes the same bytes, but ten times as slowly: it fills a tensor id by id.
"""

import shutil
from pathlib import Path

import numpy as np
import torch
from fairseq.data.indexed_dataset import make_builder

from renewnat.config.runs import Direction
from renewnat.files import read_lines
from renewnat.text.segmenter import subword_files
from renewnat.text.vocabulary import EOS, Vocabulary


def binarize(direction: Direction, train: Path, pieces: Path, subwords: Path, output: Path) -> None:
    """`train` is raw or distilled. Validation always keeps the corpus's own references."""
    vocabulary = Vocabulary.load(subwords)
    source, target = direction.text.source, direction.text.target
    for language in (source, target):
        vocabulary.save_for_fairseq(output / f"dict.{language}.txt")
        for split, folder in (("train", train), ("valid", pieces)):
            stem = output / f"{split}.{source}-{target}.{language}"
            builder = make_builder(f"{stem}.bin", "mmap", len(vocabulary))
            for line in read_lines(folder / f"{split}.{language}"):
                ids = [*vocabulary.ids(line.split()), EOS]
                builder.add_item(torch.from_numpy(np.array(ids)))
            builder.finalize(f"{stem}.idx")
    # NAT validation scores text, not ids.
    for file in subword_files(subwords):
        shutil.copyfile(file, output / file.name)
    shutil.copyfile(pieces / f"valid.{target}", output / "references.txt")
