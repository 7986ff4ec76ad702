"""The target subwords that a source is likely to need. Predicting among them alone is quicker."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from renewnat.files import replacing
from renewnat.runtime.arrays import arrays_in
from renewnat.text.vocabulary import FIRST_WORD

COMMON, PER_WORD = 200, 32
SENTENCES = 500  # of each source subword's, from which its targets are chosen


class Shortlist(NamedTuple):
    common: NDArray[np.int32]  # always allowed
    targets: NDArray[np.int32]  # (vocabulary, PER_WORD): by source id

    @classmethod
    def learn(cls, pairs: Iterable[tuple[list[int], list[int]]], vocabulary_size: int) -> Self:
        """A source subword's targets are those that its presence makes likelier by most."""
        counts, sentences = np.zeros(vocabulary_size), 0
        seen: dict[int, list[NDArray[np.int32]]] = defaultdict(list)
        for source, target in pairs:
            distinct = np.array([*set(target)], dtype=np.int32)
            counts[distinct] += 1
            sentences += 1
            for word in set(source):
                if len(seen[word]) < SENTENCES:
                    seen[word].append(distinct)
        common = np.argsort(-counts[FIRST_WORD:], kind="stable")[:COMMON] + FIRST_WORD
        targets = np.full((vocabulary_size, PER_WORD), common[0], dtype=np.int32)
        targets[FIRST_WORD:, 0] = np.arange(FIRST_WORD, vocabulary_size)  # names are copied
        for word, met in seen.items():
            ids, together = np.unique(np.concatenate(met), return_counts=True)
            gain = together / len(met) - counts[ids] / sentences
            best = ids[np.argsort(-gain, kind="stable")]
            best = best[(best >= FIRST_WORD) & ~np.isin(best, common)][: PER_WORD - 1]
            targets[word, 1 : 1 + len(best)] = best
        return cls(common.astype(np.int32), targets)

    @classmethod
    def load(cls, content: bytes) -> Self:
        arrays = arrays_in(content, "shortlist", cls._fields)
        return cls(arrays["common"], arrays["targets"])

    def save(self, file: Path) -> None:
        with replacing(file) as partial:
            partial.write_bytes(save(self._asdict()))

    def words(self, sources: Sequence[list[int]], first: int = FIRST_WORD) -> NDArray[np.int64]:
        """One list for the whole batch. The special symbols from `first` on are always in it."""
        listed = np.zeros(len(self.targets), bool)  # many times quicker than np.union1d
        listed[self.common] = listed[self.targets[np.concatenate(sources)]] = True
        listed[first:FIRST_WORD] = True
        return np.flatnonzero(listed)

    def for_ctranslate2(self, symbols: Sequence[str]) -> list[str]:
        """The lines of its vmap.txt."""
        rows = [("", self.common), *zip(symbols, self.targets, strict=True)]
        return [f"{key}\t{' '.join(symbols[id_] for id_ in np.unique(ids))}" for key, ids in rows]
