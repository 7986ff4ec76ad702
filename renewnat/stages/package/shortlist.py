"""Learning a shortlist from a training set."""

from pathlib import Path

from renewnat.config.corpus import Text
from renewnat.files import read_aligned
from renewnat.runtime.shortlist import Shortlist
from renewnat.text.vocabulary import Vocabulary


def learn(text: Text, pieces: Path, subwords: Path, output: Path) -> None:
    ids = (vocabulary := Vocabulary.load(subwords)).ids
    lines = read_aligned(pieces / f"train.{text.source}", pieces / f"train.{text.target}")
    pairs = ((ids(source.split()), ids(target.split())) for source, target in lines)
    Shortlist.learn(pairs, len(vocabulary)).save(output)
