"""Systems and tables beyond the paper's."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from renewnat.config.base import Distinct, Seed, Settings, choices, one_of
from renewnat.config.corpus import Subwords
from renewnat.config.decoding import Decoding
from renewnat.config.methods import BASE_MODELS
from renewnat.config.presets import Overrides

Directions = Annotated[tuple[str, ...], Distinct]


def _family(name: str) -> str:
    return one_of([*BASE_MODELS, "transformer"])(name)


class Variant(Overrides):
    """A system: the run that it starts from, what it changes in that, and its decoding."""

    base_model: Annotated[str, AfterValidator(_family)] | None = None  # as the preset has it
    like: str | None = None  # another row, with its settings
    parent: str | None = None  # another row or a MODEL folder, with its weights too
    label: str | None = None
    raw: bool | None = None
    seeds: Annotated[tuple[Seed, ...], Distinct] | None = None  # in place of the study's
    vocabulary: Subwords | Path | None = None  # learnt from the corpus, or a folder's
    decoding: Decoding = Decoding()

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if sum(map(bool, (self.base_model, self.like, self.parent))) != 1:
            raise ValueError("give one of base_model, like or parent")
        return self


class Comparison(Settings):
    title: Annotated[str, Field(min_length=1)] | None = None
    rows: Annotated[tuple[str, ...], Distinct]
    baseline: str
    directions: Directions = ("first",)
    timed: bool = False

    @model_validator(mode="after")
    def _baseline_is_a_row(self) -> Self:
        if self.baseline not in self.rows:
            raise ValueError(f"baseline must be one of rows: {choices(self.baseline, self.rows)}")
        return self
