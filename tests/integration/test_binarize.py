"""Our binary files against fairseq-preprocess's."""

import random

import pytest
from helpers import DIRECTION

from renewnat.files import write_lines
from renewnat.stages.data.binarize import binarize
from renewnat.text.vocabulary import FIRST_WORD, Vocabulary

PREPROCESS = "import renewnat.stages.train.in_fairseq, fairseq_cli.preprocess as p; p.cli_main()"


@pytest.mark.parametrize("size", [65_499, 65_500], ids=["16 bits", "32 bits"])
def test_binarized_data_equals_fairseqs_byte_for_byte(fairseq_python, tmp_path, size):
    words = [f"▁wö{number}" for number in range(size - FIRST_WORD)]
    Vocabulary(words).save(tmp_path)
    draw = random.Random(0)
    for name in ("train.de", "train.en", "valid.de", "valid.en"):
        lines = [" ".join(draw.choices(words, k=draw.randint(1, 30))) for _ in range(50)]
        write_lines(tmp_path / name, [*lines, f"unknown {words[-1]}"])
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    binarize(DIRECTION, tmp_path, tmp_path, tmp_path, ours)

    flags = ["-s", "de", "-t", "en", "--joined-dictionary", "--srcdict", ours / "dict.de.txt"]
    flags += ["--trainpref", tmp_path / "train", "--validpref", tmp_path / "valid"]
    assert fairseq_python("-c", PREPROCESS, *flags, "--destdir", theirs).wait() == 0
    written = [file for file in theirs.iterdir() if file.suffix != ".log"]
    assert len(written) == 10
    for file in written:
        assert (ours / file.name).read_bytes() == file.read_bytes(), file.name
