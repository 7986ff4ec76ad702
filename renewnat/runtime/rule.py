"""`decoding.rule`: a change to how any trained model decodes."""

import numpy as np

from renewnat.config.base import Settings
from renewnat.runtime.engine import Mask
from renewnat.runtime.search import Hypothesis, Sentence


class Rule(Settings):
    """A subclass overrides one of the two steps, or both. Its fields are its options."""

    def mask(self, draft: Hypothesis, unsure: Mask) -> Mask:
        """The tokens of the draft to predict again. `unsure` has those that alpha would mask."""
        return unsure

    def rewrite(self, final: Hypothesis) -> Hypothesis:
        """The translations as they are written. A token that is set to PAD is dropped."""
        return final

    @property
    def chooses_masks(self) -> bool:
        return type(self).mask is not Rule.mask


def rewritten(rule: Rule | None, sentences: list[Sentence]) -> list[Sentence]:
    """A Transformer's translations. Its tokens have no confidence of their own, so they get 1."""
    if not (rule and any(sentences)):
        return sentences
    tokens = np.array([token for sentence in sentences for token in sentence])
    lengths = np.array([len(sentence) for sentence in sentences])
    return rule.rewrite(
        Hypothesis.of(tokens, np.ones(len(tokens), np.float32), lengths)
    ).sentences()
