"""Another system's translations of the test set. A table takes them in place of a run's."""

from pathlib import Path
from typing import Literal

from renewnat.config.base import Settings
from renewnat.config.ids import identify
from renewnat.config.runs import Direction

SYSTEM = "given"  # its name in the scores, where a run has one for each way of decoding


class External(Settings):
    direction: Direction
    variant: str
    seed: int  # the file's place in the variant's list, from 1
    sha256: str
    tokenized: bool | None
    file: Path
    role: Literal["external"] = "external"

    @property
    def name(self) -> str:
        return f"{self.direction.name}.external.{self.variant}.seed{self.seed}"

    @property
    def id(self) -> str:
        return identify(self.name, self.sha256, self.tokenized)
