"""From what the draft layers predict to sentences. A base model may bring a search of its own."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from pkgutil import resolve_name
from typing import ClassVar, NamedTuple

import numpy as np

from renewnat.config.base import Settings
from renewnat.config.decoding import Option
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Prediction, Probabilities
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import FIRST_WORD, PAD

Sentence = list[int]
Found = tuple[Sentence, float]  # a translation, and the log-probability of the choices behind it


def first(lengths: Ids) -> Mask:
    """Each row's first so many positions."""
    return np.arange(lengths.max()) < lengths[:, None]


class Hypothesis(NamedTuple):
    tokens: Ids  # (batch, T), padded on the right
    confidence: Probabilities  # (batch, T), 1 at padding
    # (batch,): the log-probability of a search's choices that wrote no token, if it has such.
    unwritten: Probabilities | None = None

    @classmethod
    def of(cls, tokens: Ids, confidence: Probabilities, lengths: Ids) -> "Hypothesis":
        """From the sentences' entries, one after the other."""
        valid = first(lengths)
        padded = cls(np.full(valid.shape, PAD), np.ones(valid.shape, np.float32))
        padded.tokens[valid], padded.confidence[valid] = tokens, confidence
        return padded

    @property
    def valid(self) -> Mask:
        return self.tokens != PAD

    def rows(self, rows: Ids) -> "Hypothesis":
        unwritten = None if self.unwritten is None else self.unwritten[rows]
        return Hypothesis(self.tokens[rows], self.confidence[rows], unwritten)

    def sentences(self) -> list[Sentence]:
        """Special symbols are dropped, wherever they stand."""
        return [row[row >= FIRST_WORD].tolist() for row in self.tokens]

    def found(self) -> list[Found]:
        sums = np.log(self.confidence.clip(1e-30)).sum(1, dtype=np.float64)
        if self.unwritten is not None:
            sums += self.unwritten
        return list(zip(self.sentences(), sums.tolist(), strict=True))

    def mean_log_probability(self) -> Probabilities:
        return np.log(self.confidence).sum(1, dtype=np.float64) / self.valid.sum(1)

    def mean_probability(self) -> Probabilities:
        total = self.confidence.sum(1, dtype=np.float64, where=self.valid)
        return total / self.valid.sum(1).clip(min=1)


class Search(Settings):
    """Each position's likeliest word. A subclass's fields are its options."""

    tried: ClassVar[Mapping[str, Sequence[Option]]] = {}  # on the validation set

    @property
    def reads_trigrams(self) -> bool:
        """If so, the workflow learns them, and puts them in the model."""
        return False

    def draft(
        self, engine: Engine, context: Context, valid: Mask, trigrams: Trigrams | None
    ) -> Hypothesis:
        return self(engine.draft(context, valid, self.needs_words), valid)

    def __call__(self, found: Prediction, valid: Mask) -> Hypothesis:
        return Hypothesis.of(found.tokens, found.confidence, valid.sum(1))

    def needs_words(self, *extras: Probabilities) -> Mask | None:
        """The positions whose word can make a difference, if that is not all."""
        return None

    @classmethod
    def candidates(cls, given: Mapping[str, Sequence[Option]]) -> list[dict[str, Option]]:
        """Every combination of the values to try, the lowest first. `given` ones replace ours."""
        tried = {**cls.tried, **given}
        combinations = (dict(zip(tried, each, strict=True)) for each in product(*tried.values()))
        checked = [cls.checked(options, "The search").model_dump() for options in combinations]
        return sorted(checked, key=lambda options: [*options.values()])


@lru_cache
def named_search(name: str, **options: Option) -> Search:
    return resolve_name(name)(**options)
