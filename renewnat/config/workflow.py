"""The whole of config.yaml."""

from pathlib import Path
from typing import Annotated, Self

import yaml
from pydantic import Field, model_validator

from renewnat.config.base import Amount, Count, Distinct, Name, Seed, Settings, Size, choices
from renewnat.config.corpus import Corpus
from renewnat.config.models import (
    BaseModelName,
    Decoding,
    Device,
    NatNetwork,
    NatTraining,
    Network,
    Training,
)


class Transformer(Settings):
    network: Network
    training: Training


class Teacher(Transformer):
    seed: Seed
    min_bleu: Annotated[Amount, Field(le=100)]


class Nat(Settings):
    network: NatNetwork
    training: NatTraining


class Preset(Settings):
    teacher: Teacher
    baseline: Transformer
    nat: Nat


class Distillation(Settings):
    beam: Size
    shards: Annotated[Size, Field(le=1000)]


class Timing(Settings):
    sentences: Size
    warmup: Count
    threads: Size


class Config(Settings):
    study: Name
    directions: Annotated[tuple[str, ...], Distinct]
    base_models: Annotated[tuple[BaseModelName, ...], Distinct]
    seeds: Annotated[tuple[Seed, ...], Distinct]
    mirror: Path | None
    device: Device
    distillation: Distillation
    decoding: Decoding
    timing: Timing
    corpora: dict[Name, Corpus]
    presets: dict[Name, Preset]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        known = [
            f"{name}.{source}-{target}"
            for name, corpus in self.corpora.items()
            for source, target in (corpus.languages, corpus.languages[::-1])
        ]
        for direction in self.directions:
            if direction not in known:
                raise ValueError(f"directions: unknown {direction!r}: {choices(direction, known)}")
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
        return self


def save(config: Config, output: Path) -> None:
    output.write_text(yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False))
