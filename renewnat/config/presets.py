"""A preset: the sizes and budgets of a corpus's teacher, baseline and NAT models."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from renewnat.config.base import Amount, Distinct, Seed, Settings, Size
from renewnat.config.methods import BaseModelName
from renewnat.config.models import NatNetwork, NatTraining, Network, Training


class Transformer(Settings):
    network: Network
    training: Training


Bleu = Annotated[Amount, Field(le=100)]


class Floor(Settings):
    """What a teacher must score on the validation set."""

    bleu: float
    tokenized: bool


class Teacher(Transformer):
    seed: Seed
    min_bleu: Bleu | dict[str, Bleu]  # one for all directions, or each one's and the "other"
    min_bleu_tokenized: bool = False
    shards: Annotated[Size, Field(le=1000)]

    def floor(self, direction: str) -> Floor:
        bleu = self.min_bleu
        if isinstance(bleu, dict):
            bleu = bleu.get(direction, bleu.get("other", 0))
        return Floor(bleu=bleu, tokenized=self.min_bleu_tokenized)


class Overrides(Settings):
    network: dict[str, Any] = Field(default_factory=dict)
    training: dict[str, Any] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)  # the base model's own


class Nat(Settings):
    network: NatNetwork
    training: NatTraining
    npd_length_weights: Annotated[tuple[Amount, ...], Distinct] = (0,)  # to try on validation
    by_base_model: dict[BaseModelName, Overrides] = Field(default_factory=dict)


class Preset(Settings):
    teacher: Teacher
    baseline: Transformer
    nat: Nat

    @model_validator(mode="after")
    def _trains(self) -> Self:
        """Only a variant with a parent can do without."""
        for name, model in self:
            if not model.training.updates:
                raise ValueError(f"{name}.training.updates: should be greater than 0")
        return self
