"""The corpora, training sets and runs that a study asks for, each once."""

from functools import cache
from typing import Any

from renewnat.config.corpus import Corpus, Download
from renewnat.config.methods import BASE_MODELS, STRATEGIES, BaseModelName, StrategyName
from renewnat.config.models import NatNetwork, NatTraining
from renewnat.config.presets import Preset
from renewnat.config.runs import (
    Dataset,
    Direction,
    Run,
    corpus_id,
    download_id,
    file_hash,
    identify,
)
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError


def _used_only(
    base_model: BaseModelName, network: NatNetwork, training: NatTraining
) -> dict[str, Any]:
    """What a run does not use is reset, so that changing it does not retrain that run."""
    shape, settings = dict(network), dict(training)
    if not BASE_MODELS[base_model].blanks:
        del shape["upsampling"]
    if not BASE_MODELS[base_model].glances:
        settings["glancing"] = (0, 0)
    if not network.renew_layers:
        settings |= {"validation_alpha": 0, "strategy": "target_tokens"}
    special = {key for strategy in STRATEGIES.values() for key in strategy.settings}
    for key in special - set(STRATEGIES[settings["strategy"]].settings):
        del settings[key]
    network, training = NatNetwork(**shape), NatTraining(**settings)
    return {"base_model": base_model, "network": network, "training": training}


class Grid:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.corpora: dict[str, Corpus] = {}  # all four by id
        self.datasets: dict[str, Dataset] = {}
        self.runs: dict[str, Run] = {}
        self.downloads: dict[str, Download] = {}
        self._file_hash = cache(file_hash)
        self._corpus_id = cache(lambda name: corpus_id(name, config.corpus(name)))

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
        corpus, id_ = self.config.corpus(name), self._corpus_id(name)
        self.corpora[id_] = corpus
        self.downloads |= {download_id(file): file for file in corpus.downloads()}
        return Direction(
            corpus=name,
            corpus_id=id_,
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
        strategy: StrategyName | None = None,
        raw: bool = False,
    ) -> list[Run]:
        """A run for each seed. What is not given comes from the preset."""
        model = self._nat_settings(direction, base_model, n, k, strategy)
        return self._seeded(direction, raw, model)

    def variant(self, direction: Direction, name: str) -> list[Run]:
        variant, preset = self.config.variants[name], self.preset(direction).nat
        base_model, key = variant.base_model, f"variants.{name}"
        network = NatNetwork.checked(dict(preset.network) | variant.network, f"{key}.network")
        given = dict(self._training(direction, base_model)) | variant.training
        training = NatTraining.checked(given, f"{key}.training")
        if training.batch_tokens <= direction.max_length:
            raise RenewNATError(
                f"{key}.training.batch_tokens: make it over {direction.max_length}."
            )
        model = _used_only(base_model, network, training)
        n, k = network.decoder_layers, network.renew_layers
        if model != self._nat_settings(direction, base_model, n, k, training.strategy):
            model["variant"] = name
        return self._seeded(direction, variant.raw, model)

    def _training(self, direction: Direction, base_model: BaseModelName) -> NatTraining:
        nat = self.preset(direction).nat
        betas = nat.adam_betas_by_base_model.get(base_model, nat.training.adam_betas)
        return nat.training.but(adam_betas=betas)

    def _nat_settings(
        self,
        direction: Direction,
        base_model: BaseModelName,
        n: int | None,
        k: int | None,
        strategy: StrategyName | None,
    ) -> dict[str, Any]:
        network, training = (
            self.preset(direction).nat.network,
            self._training(direction, base_model),
        )
        k = network.renew_layers if k is None else k
        network = network.but(decoder_layers=n or network.decoder_layers, renew_layers=k)
        return _used_only(base_model, network, training.but(strategy=strategy or training.strategy))

    def _seeded(self, direction: Direction, raw: bool, model: dict[str, Any]) -> list[Run]:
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
