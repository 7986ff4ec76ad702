"""DA-Transformer's settings."""

from typing import Annotated, Any

from pydantic import Field

from renewnat.config.base import Size
from renewnat.config.models import NatNetwork, OwnSettings


class DatSettings(OwnSettings):
    vertices: Annotated[Size, Field(le=16)] = 4  # for each source subword: the paper's lambda

    unused = ("upsampling", "length_weight")
    draft_name = "their graph"

    def longest_draft(self, network: NatNetwork, source_length: Any) -> Any:
        return self.vertices * source_length + 2

    def positions_needed(self, target: list[str]) -> int:
        return len(target) + 2
