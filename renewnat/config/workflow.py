"""The whole of config.yaml."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from renewnat.config.base import Amount, Count, Distinct, Name, Rate, Seed, Settings, Size, choices
from renewnat.config.corpus import Corpus, Distilled
from renewnat.config.models import (
    BaseModelName,
    Decoding,
    Device,
    NatNetwork,
    NatTraining,
    Network,
    Strategy,
    Training,
)


class Transformer(Settings):
    network: Network
    training: Training


class Teacher(Transformer):
    seed: Seed
    min_bleu: Annotated[Amount, Field(le=100)]
    shards: Annotated[Size, Field(le=1000)]


class Nat(Settings):
    network: NatNetwork
    training: NatTraining
    adam_betas_by_base_model: dict[BaseModelName, tuple[Rate, Rate]] = Field(default_factory=dict)


class Preset(Settings):
    teacher: Teacher
    baseline: Transformer
    nat: Nat


class Distillation(Settings):
    beam: Size


class Timing(Settings):
    sentences: Size
    warmup: Count
    threads: Size


Directions = Annotated[tuple[str, ...], Distinct]


class Artifacts(Settings):
    table1: Directions | None
    table2: Directions | None
    table3: Directions | None
    table4: Directions | None
    table5: Directions | None
    figure2: Directions | None
    figure3: Directions | None


class Ablations(Settings):
    base_model: BaseModelName
    layers: Annotated[tuple[tuple[Size, Size], ...], Distinct]
    strategies: Annotated[tuple[Strategy, ...], Distinct]
    swept: Annotated[tuple[BaseModelName, ...], Distinct]
    length_edges: Annotated[tuple[Size, ...], Distinct] | None

    @model_validator(mode="after")
    def _leave_a_draft_layer(self) -> Self:
        for n, k in self.layers:
            if k >= n:
                raise ValueError(f"layers: [{n}, {k}] leaves no draft layer: make K less than N")
        return self


class Config(Settings):
    study: Name
    directions: Directions
    base_models: Annotated[tuple[BaseModelName, ...], Distinct]
    seeds: Annotated[tuple[Seed, ...], Distinct]
    mirror: Path | None
    device: Device
    tokens_per_device: Size
    comet: Annotated[str, Field(min_length=1)] | None
    examples: Count
    artifacts: Artifacts
    ablations: Ablations
    distilled: dict[str, Distilled]
    distillation: Distillation
    decoding: Decoding
    timing: Timing
    corpora: dict[Name, Corpus]
    presets: dict[Name, Preset]

    def directions_of(self, artifact: str) -> list[str]:
        corpus, languages = self.directions[0].split(".")
        reverse = f"{corpus}.{'-'.join(languages.split('-')[::-1])}"
        words = {"all": self.directions, "first": self.directions[:1], "reverse": (reverse,)}
        listed = getattr(self.artifacts, artifact) or ()
        return list(dict.fromkeys(name for word in listed for name in words.get(word, (word,))))

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        known = [
            f"{name}.{source}-{target}"
            for name, corpus in self.corpora.items()
            for source, target in (corpus.languages, corpus.languages[::-1])
        ]
        uses: list[tuple[str, Any, list[str]]] = [
            ("directions", self.directions, known),
            ("distilled", self.distilled, known),
        ]
        uses += [
            (f"artifacts.{k}", v, [*known, "all", "first", "reverse"]) for k, v in self.artifacts
        ]
        for key, directions, allowed in uses:
            for direction in directions or ():
                if direction not in allowed:
                    raise ValueError(f"{key}: unknown {direction!r}: {choices(direction, allowed)}")
        for name, corpus in self.corpora.items():
            if corpus.preset not in self.presets:
                fix = choices(corpus.preset, self.presets)
                raise ValueError(f"corpora.{name}.preset: unknown {corpus.preset!r}: {fix}")
        return self

    @model_validator(mode="after")
    def _batches_hold_the_longest_sentence(self) -> Self:
        for name, corpus in self.corpora.items():
            for model, settings in self.presets[corpus.preset]:
                if settings.training.batch_tokens <= corpus.max_length:
                    raise ValueError(
                        f"presets.{corpus.preset}.{model}.training.batch_tokens: make it "
                        f"greater than corpora.{name}.max_length ({corpus.max_length})"
                    )
            if self.tokens_per_device <= 2 * corpus.max_length + 1:  # equal parts can be half of it
                raise ValueError(
                    f"tokens_per_device: make it over twice corpora.{name}.max_length "
                    f"({corpus.max_length})"
                )
        return self

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if not any(directions for _, directions in self.artifacts):
            raise ValueError("artifacts: all are null: give at least one its directions")
        if self.distilled and self.decoding.ranker == "teacher":
            raise ValueError("decoding.ranker: with distilled text there is no teacher: use model")
        return self
