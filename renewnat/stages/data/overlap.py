"""Sentences that training text shares with held-out text. Case does not tell them apart."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from renewnat.config.corpus import Text
from renewnat.files import read_aligned
from renewnat.text.words import words_of

Pair = Sequence[str]

LEFT_OUT = "left-out"  # beside a corpus's cleaned splits: the training pairs that had to leave


def pairs_in(folder: Path, split: str, text: Text) -> Iterable[Pair]:
    return read_aligned(*(folder / f"{split}.{language}" for language in text.languages))


class HeldOut:
    """It takes raw pairs, and is asked about tokenized ones, as training text has them."""

    def __init__(self, pairs: Iterable[Pair], text: Text) -> None:
        self.languages = text.languages
        source, target = (words_of(text, language) for language in text.languages)
        self.pairs = [
            (" ".join(source.tokenize(one)).casefold(), " ".join(target.tokenize(other)).casefold())
            for one, other in pairs
        ]
        self.sides = [{pair[side] for pair in self.pairs} - {""} for side in (0, 1)]
        self.met: list[set[str]] = [set(), set()]

    def shares(self, pair: Pair) -> bool:
        """Whether either of its sentences is held out."""
        return any(pair[side].casefold() in self.sides[side] for side in (0, 1))

    def meet(self, pair: Pair) -> None:
        """Notes that this pair is trained on."""
        for side in (0, 1):
            if (sentence := pair[side].casefold()) in self.sides[side]:
                self.met[side].add(sentence)

    def overlap(self) -> dict[str, int]:
        """By language, the held-out sentences that training has met."""
        return {
            language: sum(pair[side] in self.met[side] for pair in self.pairs)
            for side, language in enumerate(self.languages)
        }


def serves(cleaned: Path, test: Iterable[Pair], text: Text) -> bool:
    """Whether cleaning with this test set would give the training text that `cleaned` has."""
    held_out = HeldOut([*pairs_in(cleaned, "valid", text), *test], text)
    left_out: Iterable[Pair] = ()
    if (cleaned / f"{LEFT_OUT}.{text.source}").exists():
        left_out = pairs_in(cleaned, LEFT_OUT, text)
    if not all(map(held_out.shares, left_out)):
        return False
    return not any(map(held_out.shares, pairs_in(cleaned, "train", text)))
