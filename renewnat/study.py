"""From a config to the distinct things that it trains.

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
from renewnat.config.corpus import Corpus, Download
from renewnat.config.models import (
    Architecture,
    BaseModelName,
    NatNetwork,
    NatTraining,
    Network,
    Training,
)
from renewnat.config.workflow import Config, Preset
from renewnat.files import read_lines

# Raise a number when a change of the code alters that stage's results. The stage then runs again.
REVISIONS = {"data": 1, "transformer": 1, "nat": 1, "decoding": 1, "scoring": 1}


def identify(name: str, *determinants: Any) -> str:
    # A setting added later has the old behaviour as its default, and so leaves old ids alone.
    def plain(settings: BaseModel) -> Any:
        return settings.model_dump(mode="json", exclude_defaults=True)

    text = json.dumps(determinants, default=plain, sort_keys=True)
    return f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:10]}"


class Direction(Settings):
    corpus: str
    corpus_id: str
    source: str
    target: str
    max_length: int
    generated: bool

    @property
    def name(self) -> str:
        return f"{self.corpus}.{self.source}-{self.target}"

    def read(self, text: Path, split: str) -> tuple[list[str], list[str]]:
        """The sources and references of a split, from the corpus's cleaned text."""
        return (
            list(read_lines(text / f"{split}.{self.source}")),
            list(read_lines(text / f"{split}.{self.target}")),
        )


class Run(Settings):
    """One training: everything that determines its weights."""

    direction: Direction
    dataset_id: str
    role: Literal["teacher", "baseline", "nat"]
    base_model: BaseModelName | None = None
    network: NatNetwork | Network
    training: NatTraining | Training
    seed: int

    @property
    def renews(self) -> bool:
        return isinstance(self.network, NatNetwork) and self.network.renew_layers > 0

    @property
    def name(self) -> str:
        if self.role == "teacher":
            return f"{self.direction.name}.teacher"
        model = "transformer"
        if isinstance(self.network, NatNetwork):
            n, k = self.network.decoder_layers, self.network.renew_layers
            model = f"{self.base_model}-renewnat.N{n}-K{k}" if k else f"{self.base_model}.N{n}"
        return f"{self.direction.name}.{model}.seed{self.seed}"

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


@dataclass(frozen=True)
class Dataset:
    """The training pairs of a direction: raw, or with a teacher's translations as targets."""

    id: str
    direction: Direction
    teacher: Run | None = None


class Study:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.corpora: dict[str, Corpus] = {}  # these four by id
        self.datasets: dict[str, Dataset] = {}
        self.runs: dict[str, Run] = {}
        self.downloads: dict[str, tuple[str, Download]] = {}  # with the corpus's name
        self.teachers: dict[str, Run] = {}  # by direction name
        for name in config.directions:
            self._add_table1(self._add_direction(name))
        self.named = {run.name: run for run in self.runs.values()}

    def preset(self, direction: Direction) -> Preset:
        return self.config.presets[self.config.corpora[direction.corpus].preset]

    def timed(self, direction: str, *roles: str) -> list[Run]:
        """Speed does not depend on the seed, so the first seed stands for all."""
        return [
            run
            for run in self.runs.values()
            if run.direction.name == direction
            and run.role in roles
            and (run.role == "teacher" or run.seed == self.config.seeds[0])
        ]

    def threads(self, run: Run, cores: int) -> int:
        """Runs that can train side by side share the cores."""
        teaching = run.role == "teacher"
        peers = sum((other.role == "teacher") == teaching for other in self.runs.values())
        return max(1, min(cores // peers, 8))

    def _add_direction(self, direction: str) -> Direction:
        name, languages = direction.split(".")
        source, target = languages.split("-")
        corpus = self.config.corpora[name]
        contents = []  # what the files hold decides, not where they lie
        for split, files in corpus.files or ():
            for language, file in sorted(files.items()):
                self.downloads[download_id(file)] = name, file
                contents.append([split, language, file.sha256.lower()])
        text = [corpus.languages, corpus.generator or contents, corpus.subwords, corpus.max_length]
        corpus_id = identify(name, REVISIONS["data"], *text)
        self.corpora[corpus_id] = corpus
        return Direction(
            corpus=name,
            corpus_id=corpus_id,
            source=source,
            target=target,
            max_length=corpus.max_length,
            generated=corpus.generator is not None,
        )

    def _add_table1(self, direction: Direction) -> None:
        preset = self.preset(direction)
        raw = Dataset(identify(f"{direction.name}.raw", direction.corpus_id), direction)
        teacher = self.teachers[direction.name] = self._add_run(
            raw,
            role="teacher",
            network=preset.teacher.network,
            training=preset.teacher.training,
            seed=preset.teacher.seed,
        )
        distilled_id = identify(
            f"{direction.name}.distilled", teacher.id, self.config.distillation.beam
        )
        distilled = Dataset(distilled_id, direction, teacher)
        for seed in self.config.seeds:
            self._add_run(distilled, role="baseline", seed=seed, **dict(preset.baseline))
            for base_model in self.config.base_models:
                for renew_layers in (0, preset.nat.network.renew_layers):
                    self._add_nat(distilled, base_model, renew_layers, seed)

    def _add_nat(self, dataset: Dataset, base_model: str, renew_layers: int, seed: int) -> None:
        nat = self.preset(dataset.direction).nat
        # Settings that a run does not use are zeroed, so that changing them does not retrain it.
        training = nat.training.but(
            glancing=(0, 0) if base_model == "vanilla" else nat.training.glancing,
            validation_alpha=nat.training.validation_alpha if renew_layers else 0,
        )
        network = nat.network.but(renew_layers=renew_layers)
        self._add_run(
            dataset,
            role="nat",
            base_model=base_model,
            network=network,
            training=training,
            seed=seed,
        )

    def _add_run(self, dataset: Dataset, **settings: Any) -> Run:
        self.datasets[dataset.id] = dataset
        run = Run(direction=dataset.direction, dataset_id=dataset.id, **settings)
        return self.runs.setdefault(run.id, run)


def download_id(file: Download) -> str:
    """Keyed by address, because corpora share file names. The suffix tells the compression."""
    suffix = next((s for s in (".gz", ".bz2", ".xz") if file.file_name.endswith(s)), "")
    return identify("file", file.url, file.sha256.lower()) + suffix
