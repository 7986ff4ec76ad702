"""Learning the language model from a training set's targets."""

from itertools import islice
from pathlib import Path

from renewnat.config.corpus import Text
from renewnat.files import read_lines, replacing
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import Vocabulary

LINES = 500_000  # of a longer text, so many at even steps


def learn(text: Text, pieces: Path, subwords: Path, output: Path) -> None:
    vocabulary, targets = Vocabulary.load(subwords), pieces / f"train.{text.target}"
    step = 1 + sum(1 for _ in read_lines(targets)) // LINES
    distinct = set(islice(read_lines(targets), 0, None, step))  # mixing repeats the pairs
    trigrams = Trigrams.learn((vocabulary.ids(line.split()) for line in distinct), len(vocabulary))
    with replacing(output) as partial:
        partial.write_bytes(trigrams.content)
