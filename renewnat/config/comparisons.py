"""Runs and tables beyond the paper's."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from renewnat.config.base import Distinct, Settings, choices
from renewnat.config.methods import BaseModelName

Directions = Annotated[tuple[str, ...], Distinct]


class Variant(Settings):
    """A NAT run. `network` and `training` override those of its corpus's preset."""

    base_model: BaseModelName
    label: str | None = None
    raw: bool = False
    network: dict[str, Any] = Field(default_factory=dict)
    training: dict[str, Any] = Field(default_factory=dict)


class Comparison(Settings):
    title: Annotated[str, Field(min_length=1)] | None = None
    rows: Annotated[tuple[str, ...], Distinct]
    baseline: str
    directions: Directions = ("first",)

    @model_validator(mode="after")
    def _baseline_is_a_row(self) -> Self:
        if self.baseline not in self.rows:
            raise ValueError(f"baseline must be one of rows: {choices(self.baseline, self.rows)}")
        return self
