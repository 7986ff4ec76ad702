"""scores/study.json: the rows of a study's tables and figures, and the runs that fill them."""

from collections.abc import Collection, Mapping
from pkgutil import resolve_name
from typing import Any, Literal, Self

from pydantic import Field

from renewnat.config import external
from renewnat.config.base import Settings, is_unset
from renewnat.config.decoding import Decoding
from renewnat.config.methods import BASE_MODELS
from renewnat.config.models import OwnSettings
from renewnat.config.runs import Direction

# The labels of the Transformers' rows.
TEACHER, BASELINE = "Transformer teacher (raw text)", "Transformer w/ KD"
PRETRAINED = "Pretrained teacher"

Split = Literal["valid", "test"]


class Row(Settings):
    label: str
    direction: str
    runs: tuple[str, ...]  # by name, one for each seed
    decoding: Decoding  # over each model's own
    system: str  # the name of that in translations/ and scores/
    base: str | None = None  # the label of the row that it is tested against
    # What claims ask of the runs, which may have no scores. A Transformer has none of these.
    base_model: str | None = None
    layers: tuple[int, int] | None = None  # N and K
    strategy: str | None = None
    key: str | None = None  # its name in the config, if that has put it here
    is_own: bool = False  # whether the config has made it more than one of the paper's systems
    latex_label: str | None = None
    split: Split = "test"
    when: tuple[str, ...] = Field(default=(), exclude_if=is_unset)  # see sweeps.py

    def is_same_system_as(self, other: "Row") -> bool:
        return (self.runs, self.decoding.given()) == (other.runs, other.decoding.given())

    @property
    def is_external(self) -> bool:
        return self.system == external.SYSTEM

    @property
    def is_variant(self) -> bool:
        """Whether it has a way of decoding of its own, and not one that every run gets."""
        return self.system.startswith("variant-")

    @property
    def is_oracle(self) -> bool:
        return self.decoding.length == "oracle"

    @property
    def can_be_timed(self) -> bool:
        return not (self.is_external or self.is_oracle)


def on_engine(row: Row, engine: str) -> Row:
    """Of a row that has one of the usual names."""
    return row.but(
        system=row.system.replace("torch", engine), decoding=row.decoding.but(engine=engine)
    )


class BaseModelFacts(Settings):
    """All that a report says of a base model, so that it needs none of a plug-in's code."""

    label: str
    in_paper: bool = False
    drafts: bool = True
    weighs_length: bool = False
    passes: int = 1
    draft_name: str = OwnSettings.draft_name

    @classmethod
    def of(cls, name: str) -> Self:
        if name not in BASE_MODELS:
            return cls(label=name)
        method = BASE_MODELS[name]
        own = resolve_name(method.settings)
        return cls(
            label=method.label,
            in_paper=method.in_paper,
            drafts=method.drafts,
            weighs_length=method.weighs_length,
            passes=own.decoding.passes,
            draft_name=own.draft_name,
        )


class Manifest(Settings):
    """scores/study.json: what a report should find in scores/."""

    format_version: int
    config: dict[str, Any]
    artifacts: dict[str, tuple[Row, ...]]
    directions: dict[str, Direction]
    run_ids: dict[str, str]  # by name, to tell a score from one that an older config left
    one_pass_runs: tuple[str, ...] = ()  # among which models/best is chosen
    edition: str | None = None  # the folder in work/ that this one is a copy of
    # Their ids, by direction and name.
    more_tests: dict[str, dict[str, str]] = Field(default_factory=dict)
    base_models: dict[str, BaseModelFacts] = Field(default_factory=dict)
    sweeps: dict[str, tuple[Row, ...]] = Field(default_factory=dict)  # their candidates
    # The runs that do not always meet the test set, each with the `when` of its rows there.
    tested_when: dict[str, tuple[tuple[str, ...], ...]] = Field(default_factory=dict)


def timing_name(table: str, direction: str) -> str:
    return direction if table == "table1" else f"{table}.{direction}"


def speed_figures(tables: Mapping[str, Any], artifacts: Collection[str]) -> dict[str, str]:
    """Each timed table, by the name of its figure. `tables` are the config's own."""
    own = {f"speed-{name}": f"table-{name}" for name, t in tables.items() if dict(t).get("timed")}
    return ({"speed": "table1"} if "table1" in artifacts else {}) | own


def batches_figure(speed_figure: str) -> str:
    return speed_figure.replace("speed", "batches", 1)
