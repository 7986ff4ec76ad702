"""A run is data.

Each corpus, training set and run has an id: a readable name, then a hash of all that determines
it. Its work folder is named by that id, so a changed setting never meets old checkpoints.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from renewnat.config.base import Settings
from renewnat.config.corpus import Corpus, Distilled, Download, Text
from renewnat.config.methods import BASE_MODELS, BaseModelName
from renewnat.config.models import (
    Architecture,
    Masking,
    NatNetwork,
    NatTraining,
    Network,
    Training,
)
from renewnat.config.source import is_address
from renewnat.errors import RenewNATError
from renewnat.files import OPENERS, read_lines, sha256

# Raise a number when a change of the code alters that stage's results. The stage then runs again.
REVISIONS = {"data": 2, "transformer": 2, "nat": 2, "decoding": 2, "scoring": 1}


def identify(name: str, *determinants: Any) -> str:
    # A setting added later has the old behaviour as its default, and so leaves old ids alone.
    def plain(settings: BaseModel) -> Any:
        return settings.model_dump(mode="json", exclude_defaults=True)

    text = json.dumps(determinants, default=plain, sort_keys=True)
    return f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:10]}"


def download_id(file: Download) -> str:
    """Not by file name, which corpora share. The suffix tells the compression."""
    suffix = next((s for s in OPENERS if file.file_name.lower().endswith(s)), "")
    return identify("file", file.identity) + suffix


def corpus_id(name: str, corpus: Corpus) -> str:
    origin: Any = corpus.generator or [
        corpus.members,
        *(file.identity for file in corpus.downloads()),
    ]
    if corpus.files:
        origin = [
            [split, language, file.identity]
            for split, files in corpus.files
            for language, file in sorted(files.items())
        ]
    key = f"corpora.{name}"
    if corpus.train:  # by content, so that a moved file is the same corpus and an edited one is not
        origin = [
            [split, source.kind, source.columns, source.encoding]
            + [file if is_address(file) else file_hash(Path(file), key) for file in source.files]
            for split, source in corpus.sources()
        ]
    split_used = None if corpus.valid and corpus.test else corpus.split
    optional = corpus.moses, split_used, corpus.max_ratio, corpus.tokenizers
    processing = [corpus.subwords, corpus.max_length, *filter(None, optional)]
    return identify(name, REVISIONS["data"], corpus.languages, origin, *processing)


def file_hash(path: Path, key: str = "distilled") -> str:
    try:
        return sha256(path.expanduser())
    except OSError as error:
        raise RenewNATError(f"{key}: cannot read {path}: {error.strerror}.") from None


class Direction(Settings):
    corpus: str
    corpus_id: str
    text: Text
    max_length: int
    generated: bool

    @property
    def name(self) -> str:
        return f"{self.corpus}.{self.text.source}-{self.text.target}"

    def read(self, cleaned: Path, split: str) -> tuple[list[str], list[str]]:
        """The sources and references of the validation or the test set."""
        return (
            list(read_lines(cleaned / f"{split}.{self.text.source}")),
            list(read_lines(cleaned / f"{split}.{self.text.target}")),
        )


class Run(Settings):
    """One training: everything that determines its weights."""

    direction: Direction
    dataset_id: str
    distilled: bool
    role: Literal["teacher", "baseline", "nat"]
    base_model: BaseModelName | None = None
    network: NatNetwork | Network
    training: NatTraining | Training
    seed: int
    variant: str | None = (
        None  # its name, if it departs from the preset in more than N, K and strategy
    )

    @property
    def renews(self) -> bool:
        return isinstance(self.network, NatNetwork) and self.network.renew_layers > 0

    @property
    def blanks(self) -> bool:
        return bool(self.base_model and BASE_MODELS[self.base_model].blanks)

    @property
    def name(self) -> str:
        if self.role == "teacher":
            return f"{self.direction.name}.teacher"
        model = "transformer"
        if isinstance(self.network, NatNetwork):
            n, k = self.network.decoder_layers, self.network.renew_layers
            model = f"{self.base_model}-renewnat.N{n}-K{k}" if k else f"{self.base_model}.N{n}"
        if isinstance(self.training, NatTraining) and self.training.strategy != "target_tokens":
            model += f".{self.training.strategy}"
        model += f".{self.variant}" if self.variant else ""
        return f"{self.direction.name}.{model}{'' if self.distilled else '.raw'}.seed{self.seed}"

    @property
    def id(self) -> str:
        revision = REVISIONS["nat" if self.role == "nat" else "transformer"]
        model = self.base_model, self.network, self.training, self.seed
        return identify(self.name, revision, self.dataset_id, *model)

    def architecture(self, vocabulary_size: int) -> Architecture:
        assert isinstance(self.network, NatNetwork) and self.base_model
        return Architecture(
            network=self.network,
            base_model=self.base_model,
            vocabulary_size=vocabulary_size,
            max_length=self.direction.max_length,
        )

    def masking(self, **rule: float) -> Masking:
        assert isinstance(self.training, NatTraining)
        return self.training.masking(**rule) if self.renews else Masking()


@dataclass(frozen=True)
class Dataset:
    """The training pairs of a direction: raw, distilled by a teacher, or given by the user."""

    id: str
    direction: Direction
    teacher: Run | None = None
    given: Distilled | None = None

    @property
    def distilled(self) -> bool:
        return bool(self.teacher or self.given)
