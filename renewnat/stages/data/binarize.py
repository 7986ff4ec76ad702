"""Segmented text to fairseq's binary format.

fairseq-preprocess writes the same bytes, but takes many times as long.
"""

import shutil
import struct
from pathlib import Path

import numpy as np

from renewnat.config.runs import Direction
from renewnat.files import read_lines
from renewnat.text.segmenter import subword_files
from renewnat.text.vocabulary import EOS, Vocabulary

MAGIC, VERSION = b"MMIDIDX\0\0", 1
TYPE_CODES = {"uint16": 8, "uint32": 9}
MOST_IN_16_BITS = 65_499


def binarize(direction: Direction, train: Path, pieces: Path, subwords: Path, output: Path) -> None:
    """`train` is raw or distilled. Validation always keeps the corpus's own references."""
    vocabulary = Vocabulary.load(subwords)
    source, target = direction.text.source, direction.text.target
    for language in (source, target):
        vocabulary.save_for_fairseq(output / f"dict.{language}.txt")
        for split, folder in (("train", train), ("valid", pieces)):
            stem = output / f"{split}.{source}-{target}.{language}"
            _write(folder / f"{split}.{language}", vocabulary, stem)
    # NAT validation scores text, not ids.
    for file in subword_files(subwords):
        shutil.copyfile(file, output / file.name)
    shutil.copyfile(pieces / f"valid.{target}", output / "references.txt")


def _write(text: Path, vocabulary: Vocabulary, stem: Path) -> None:
    """The .bin file has all ids, and the .idx file each sentence's length and first byte."""
    kind = np.dtype("uint16" if len(vocabulary) <= MOST_IN_16_BITS else "uint32")
    lengths = []
    with Path(f"{stem}.bin").open("wb") as file:
        for line in read_lines(text):
            ids = [*vocabulary.ids(line.split()), EOS]
            file.write(np.array(ids, kind).tobytes())
            lengths.append(len(ids))
    sizes = np.array(lengths, np.int32)
    starts = (sizes.cumsum(dtype=np.int64) - sizes) * kind.itemsize
    header = MAGIC + struct.pack("<QBQ", VERSION, TYPE_CODES[kind.name], len(sizes))
    Path(f"{stem}.idx").write_bytes(header + sizes.tobytes() + starts.tobytes())
