"""Systems and tables beyond the paper's."""

from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from renewnat.config.base import Distinct, Seed, Settings, choices, is_unset, one_of
from renewnat.config.corpus import Subwords
from renewnat.config.decoding import Decoding
from renewnat.config.manifest import Split
from renewnat.config.methods import BASE_MODELS
from renewnat.config.presets import Overrides
from renewnat.config.sweeps import MAX_CANDIDATES, SWEPT, Values, with_values

Directions = Annotated[tuple[str, ...], Distinct]


def _listed(files: object) -> object:
    return [files] if isinstance(files, str | Path) else files


Files = Annotated[tuple[Path, ...], BeforeValidator(_listed), Distinct]

TIMED_COLUMNS = "mean_ms", "speedup", "batched_per_second"
COLUMNS = ["updates", "tokenized_bleu", "gain", "sacrebleu", "sacrebleu_real_reference", "chrf"]
COLUMNS += ["repetition", "comet", "more_tests", "passes", "decoding", *TIMED_COLUMNS]
Column = Annotated[str, AfterValidator(one_of(COLUMNS))]


def _family(name: str) -> str:
    return one_of([*BASE_MODELS, "transformer"])(name)


class Variant(Overrides):
    """A system: the run that it starts from, what it changes in that, and its decoding."""

    base_model: Annotated[str, AfterValidator(_family)] | None = None  # as the preset has it
    like: str | None = None  # another row, with its settings
    parent: str | None = None  # another row or a model folder, with its weights too
    # Another system's, of the test set: a file for each seed, and by direction if it has several.
    translations: Files | dict[str, Files] | None = None
    tokenized: bool | None = None  # of those; unless it is set, what looks like tokens is refused
    label: str | None = None
    latex_label: str | None = None  # LaTeX that stands for the label in .tex files
    raw: bool | None = None
    seeds: Annotated[tuple[Seed, ...], Distinct] | None = None  # in place of the study's
    vocabulary: Subwords | Path | None = None  # learnt from the corpus, or a folder's
    decoding: Decoding = Decoding()
    sweep: dict[str, tuple[Any, ...]] = Field(default_factory=dict, exclude_if=is_unset)

    def candidate(self, values: Values, key: str) -> "Variant":
        """With one value for each key of its sweep."""
        return self.checked(with_values(self.model_dump(exclude={"sweep"}), values), key)

    @property
    def sweeps_decoding(self) -> bool:
        return any(key.startswith("decoding.") for key in self.sweep)

    @property
    def changes_decoding(self) -> bool:
        return self.sweeps_decoding or bool(self.decoding.given())

    @property
    def changes_training(self) -> bool:
        swept = any(not key.startswith("decoding.") for key in self.sweep)
        changes = self.network, self.training, self.settings, self.vocabulary, self.raw is not None
        return swept or any(changes)

    @property
    def translated_directions(self) -> list[str]:
        return list(self.translations) if isinstance(self.translations, dict) else []

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if sum(map(bool, (self.base_model, self.like, self.parent, self.translations))) != 1:
            raise ValueError("give one of base_model, like, parent or translations")
        if self.tokenized is not None and not self.translations:
            raise ValueError("tokenized goes with translations")
        changes = (
            self.network,
            self.training,
            self.settings,
            self.seeds,
            self.vocabulary,
            self.sweep,
        )
        if self.translations and (any(changes) or self.decoding.given() or self.raw is not None):
            raise ValueError("translations take only label, latex_label and tokenized")
        return self

    @model_validator(mode="after")
    def _sweeps_settings(self) -> Self:
        for key, values in self.sweep.items():
            part, _, name = key.partition(".")
            if part not in SWEPT or not name:
                raise ValueError(
                    f"sweep: {key!r} is no setting. Write a key like training.learning_rate, "
                    f"which starts with one of: {', '.join(SWEPT)}"
                )
            if key == "decoding.length":
                raise ValueError("sweep: an oracle cannot compete. Give it a row of its own")
            if not values:
                raise ValueError(f"sweep.{key}: list at least one value")
        if prod(map(len, self.sweep.values())) > MAX_CANDIDATES:
            raise ValueError(f"sweep: it has over {MAX_CANDIDATES} combinations: list fewer values")
        return self


PapersTable = Literal["table1", "table2", "table3", "table4", "table5"]


class Comparison(Settings):
    title: Annotated[str, Field(min_length=1)] | None = None
    rows: Annotated[tuple[str, ...], Distinct] | None = None
    baseline: str | None = None
    like: PapersTable | None = Field(default=None, exclude_if=is_unset)  # in place of those two
    split: Split = "test"
    directions: Directions = ("first",)
    timed: bool = False
    noise: bool = False  # also score the rows on the test set as people might type it
    columns: Annotated[tuple[Column, ...], Distinct] | None = None  # the CSV file keeps all

    @model_validator(mode="after")
    def _has_what_it_names(self) -> Self:
        if bool(self.like) == bool(self.rows) or bool(self.rows) != bool(self.baseline):
            raise ValueError("give rows and a baseline, or else only like")
        if self.rows and self.baseline not in self.rows:
            fix = choices(str(self.baseline), self.rows)
            raise ValueError(f"baseline must be one of rows: {fix}")
        if self.split == "valid" and (self.timed or self.noise):
            raise ValueError("timed and noise use the test set: leave them out with split: valid")
        if not self.timed and (untimed := set(self.columns or ()) & set(TIMED_COLUMNS)):
            raise ValueError(f"the column {min(untimed)} needs timed: true")
        return self
