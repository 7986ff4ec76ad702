"""The usual last step of NAT papers: drop each token that equals its left neighbour."""

from renewnat.runtime.rule import Rule
from renewnat.runtime.search import Hypothesis
from renewnat.text.vocabulary import PAD


class RemoveRepeats(Rule):
    def rewrite(self, final: Hypothesis) -> Hypothesis:
        tokens = final.tokens.copy()
        repeats = tokens[:, 1:] == tokens[:, :-1]
        tokens[:, 1:][repeats] = PAD
        return final._replace(tokens=tokens)
