"""CTC's settings."""

from itertools import pairwise
from typing import Literal

from renewnat.config.models import NatNetwork, OwnSettings


class CtcSettings(OwnSettings):
    loss: Literal["alignments", "bigrams"] = "alignments"

    unused = ("length_weight",)
    draft_name = "a draft with blanks"

    def longest_draft(self, network: NatNetwork, source_length: int) -> int:
        return network.upsampling * source_length

    def positions_needed(self, target: list[str]) -> int:
        """Only a blank can part equal tokens."""
        return len(target) + sum(left == right for left, right in pairwise(target))
