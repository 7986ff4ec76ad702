"""The corpora, training sets and runs that a study asks for, each once."""

from functools import cache
from typing import Any

from renewnat.config.corpus import Corpus, Download
from renewnat.config.models import BaseModelName, Strategy
from renewnat.config.workflow import Config, Preset
from renewnat.study.runs import Dataset, Direction, Run, corpus_id, download_id, file_hash, identify


class Grid:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.corpora: dict[str, Corpus] = {}  # all four by id
        self.datasets: dict[str, Dataset] = {}
        self.runs: dict[str, Run] = {}
        self.downloads: dict[str, Download] = {}
        self._file_hash = cache(file_hash)

    def preset(self, direction: Direction) -> Preset:
        return self.config.presets[self.config.corpora[direction.corpus].preset]

    def users_of(self, download: str) -> list[str]:
        """The corpora that have this file. A mirror may hold it under any of them."""
        corpora = self.config.corpora.items()
        return [
            name for name, corpus in corpora if download in map(download_id, corpus.downloads())
        ]

    def direction(self, direction: str) -> Direction:
        name, languages = direction.split(".")
        corpus = self.config.corpora[name]
        self.corpora[corpus_id(name, corpus)] = corpus
        self.downloads |= {download_id(file): file for file in corpus.downloads()}
        return Direction(
            corpus=name,
            corpus_id=corpus_id(name, corpus),
            text=corpus.text(*languages.split("-")),
            max_length=corpus.max_length,
            generated=corpus.generator is not None,
        )

    def teacher(self, direction: Direction) -> Run:
        """One for all seeds."""
        teacher = self.preset(direction).teacher
        settings = {"network": teacher.network, "training": teacher.training, "seed": teacher.seed}
        return self._add(self._raw(direction), role="teacher", **settings)

    def baseline(self, direction: Direction) -> list[Run]:
        dataset, settings = self._distilled(direction), dict(self.preset(direction).baseline)
        return [self._add(dataset, role="baseline", seed=s, **settings) for s in self.config.seeds]

    def nat(
        self,
        direction: Direction,
        base_model: BaseModelName,
        *,
        n: int | None = None,
        k: int | None = None,
        strategy: Strategy | None = None,
        raw: bool = False,
    ) -> list[Run]:
        """A run for each seed. What is not given comes from the preset."""
        nat = self.preset(direction).nat
        k = nat.network.renew_layers if k is None else k
        network = nat.network.but(decoder_layers=n or nat.network.decoder_layers, renew_layers=k)
        strategy = (strategy or nat.training.strategy) if k else "target_tokens"
        settings = dict(nat.training) | {"strategy": strategy}
        settings["adam_betas"] = nat.adam_betas_by_base_model.get(
            base_model, nat.training.adam_betas
        )
        # What a run does not use is reset, so that changing it does not retrain that run.
        if base_model == "vanilla":
            settings["glancing"] = (0, 0)
        if not k:
            settings["validation_alpha"] = 0
        if strategy != "mixed_tokens":
            del settings["mixed_share"]
        if strategy != "cmlmc":
            del settings["cmlmc_share"]
        training = nat.training.model_validate(settings)
        model = {"base_model": base_model, "network": network, "training": training}
        dataset = self._raw(direction) if raw else self._distilled(direction)
        return [self._add(dataset, role="nat", seed=seed, **model) for seed in self.config.seeds]

    def _raw(self, direction: Direction) -> Dataset:
        return Dataset(identify(f"{direction.name}.raw", direction.corpus_id), direction)

    def _distilled(self, direction: Direction) -> Dataset:
        name = f"{direction.name}.distilled"
        if given := self.config.distilled.get(direction.name):
            content = *map(self._file_hash, given.files), given.tokenized
            return Dataset(identify(name, direction.corpus_id, *content), direction, given=given)
        teacher = self.teacher(direction)
        return Dataset(
            identify(name, teacher.id, self.config.distillation.beam), direction, teacher
        )

    def _add(self, dataset: Dataset, **settings: Any) -> Run:
        self.datasets[dataset.id] = dataset
        direction, distilled = dataset.direction, dataset.distilled
        run = Run(direction=direction, dataset_id=dataset.id, distilled=distilled, **settings)
        return self.runs.setdefault(run.id, run)
