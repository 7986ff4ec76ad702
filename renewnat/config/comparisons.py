"""Systems and tables beyond the paper's."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from renewnat.config.base import Distinct, Seed, Settings, choices, one_of
from renewnat.config.corpus import Subwords
from renewnat.config.decoding import Decoding
from renewnat.config.methods import BASE_MODELS
from renewnat.config.presets import Overrides

Directions = Annotated[tuple[str, ...], Distinct]


def _listed(files: object) -> object:
    return [files] if isinstance(files, str | Path) else files


Files = Annotated[tuple[Path, ...], BeforeValidator(_listed), Distinct]

TIMED_COLUMNS = "mean_ms", "speedup", "batched_per_second"
COLUMNS = ["updates", "tokenized_bleu", "gain", "sacrebleu", "sacrebleu_real_reference", "chrf"]
COLUMNS += ["repetition", "more_tests", "passes", *TIMED_COLUMNS]
Column = Annotated[str, AfterValidator(one_of(COLUMNS))]


def _family(name: str) -> str:
    return one_of([*BASE_MODELS, "transformer"])(name)


class Variant(Overrides):
    """A system: the run that it starts from, what it changes in that, and its decoding."""

    base_model: Annotated[str, AfterValidator(_family)] | None = None  # as the preset has it
    like: str | None = None  # another row, with its settings
    parent: str | None = None  # another row or a MODEL folder, with its weights too
    # Another system's, of the test set: a file for each seed, and by direction if it has several.
    translations: Files | dict[str, Files] | None = None
    tokenized: bool | None = None  # of those; unless it is set, what looks like tokens is refused
    label: str | None = None
    latex_label: str | None = None  # LaTeX that stands for the label in .tex files
    raw: bool | None = None
    seeds: Annotated[tuple[Seed, ...], Distinct] | None = None  # in place of the study's
    vocabulary: Subwords | Path | None = None  # learnt from the corpus, or a folder's
    decoding: Decoding = Decoding()

    @property
    def translated_directions(self) -> list[str]:
        return list(self.translations) if isinstance(self.translations, dict) else []

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if sum(map(bool, (self.base_model, self.like, self.parent, self.translations))) != 1:
            raise ValueError("give one of base_model, like, parent or translations")
        if self.tokenized is not None and not self.translations:
            raise ValueError("tokenized goes with translations")
        changes = self.network, self.training, self.settings, self.seeds, self.vocabulary
        if self.translations and (any(changes) or self.decoding.given() or self.raw is not None):
            raise ValueError("translations take only label, latex_label and tokenized")
        return self


class Comparison(Settings):
    title: Annotated[str, Field(min_length=1)] | None = None
    rows: Annotated[tuple[str, ...], Distinct]
    baseline: str
    directions: Directions = ("first",)
    timed: bool = False
    noise: bool = False  # also score the rows on the test set as people might type it
    columns: Annotated[tuple[Column, ...], Distinct] | None = None  # the CSV file keeps all

    @model_validator(mode="after")
    def _has_what_it_names(self) -> Self:
        if self.baseline not in self.rows:
            raise ValueError(f"baseline must be one of rows: {choices(self.baseline, self.rows)}")
        if not self.timed and (untimed := set(self.columns or ()) & set(TIMED_COLUMNS)):
            raise ValueError(f"the column {min(untimed)} needs timed: true")
        return self
