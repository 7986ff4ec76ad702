"""Finding a path through each graph. A vertex writes its likeliest word."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from renewnat.config.base import Amount
from renewnat.config.decoding import Option
from renewnat.runtime.engine import Mask, Prediction
from renewnat.runtime.search import Hypothesis, Search

Scores = NDArray[np.float32]  # [u, v]: the log-probability of going from u to v, and of v's word


class PathSearch(Search):
    path: Literal["lookahead", "viterbi"] = "lookahead"
    length_penalty: Annotated[Amount, Field(le=10)] = 1.0  # Viterbi's

    tried: ClassVar[Mapping[str, Sequence[Option]]] = {
        "path": ("lookahead", "viterbi"),
        "length_penalty": (1, 1.2, 1.5),
    }

    def __call__(self, found: Prediction, valid: Mask) -> Hypothesis:
        (links,), words, sizes = found.extras, np.log(found.confidence), valid.sum(1)
        paths = []
        for start, size in zip(sizes.cumsum() - sizes, sizes, strict=True):
            scores = links[start : start + size, :size].copy()
            scores[:, :-1] += words[start : start + size - 1]  # the last vertex writes nothing
            scores[np.tri(size, dtype=bool)] = -np.inf
            scores[0, -1] = -np.inf  # a sentence has a word
            best = (
                lookahead(scores)
                if self.path == "lookahead"
                else viterbi(scores, self.length_penalty)
            )
            paths.append(start + np.array(best, dtype=np.int64))
        places, lengths = np.concatenate(paths), np.array([*map(len, paths)])
        return Hypothesis.of(found.tokens[places], found.confidence[places], lengths)


def lookahead(scores: Scores) -> list[int]:
    """From each vertex, take the likeliest transition and word together."""
    onwards, path = scores.argmax(1).tolist(), [0]
    while path[-1] < len(scores) - 1:
        path.append(max(onwards[path[-1]], path[-1] + 1))
    return path[1:-1]


def viterbi(scores: Scores, length_penalty: float) -> list[int]:
    """Of the likeliest path of each length, the best by log-probability / length^penalty.

    After Shao et al. (2022). The length counts the step to the last vertex.
    """
    reached = [scores[0]]  # by the number of steps less one, and by vertex
    for steps in range(1, len(scores) - 1):  # so many steps have left all earlier vertices behind
        reached.append((reached[-1][steps:, None] + scores[steps:]).max(0))
    ends = np.array(reached)[:, -1] / np.arange(1, len(reached) + 1) ** length_penalty
    path = [len(scores) - 1]
    for before in reached[: ends.argmax()][::-1]:
        path.append(int((before + scores[:, path[-1]]).argmax()))
    return path[:0:-1]
