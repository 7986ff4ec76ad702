"""A run is data."""

from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from renewnat.config.base import Settings, is_unset
from renewnat.config.corpus import Text
from renewnat.config.decoding import Decoding
from renewnat.config.ids import REVISIONS, identify
from renewnat.config.methods import BASE_MODELS, STRATEGIES, BaseModelName
from renewnat.config.models import (
    Architecture,
    NatNetwork,
    NatTraining,
    Network,
    OwnSettings,
    Training,
    TransformerArchitecture,
)
from renewnat.files import read_lines


class Sample(Settings):
    of: str  # the id of the whole corpus, whose cleaning and subwords it shares
    size: int  # the most pairs, and monolingual lines
    rehearsed: int | None = None  # in a rehearsal, the most sentences of each held-out set
    held_out: int | None = Field(default=None, exclude_if=is_unset)  # the same in any other study


class Direction(Settings):
    corpus: str
    corpus_id: str
    retested_as: str | None = None  # the corpus's id with today's test files, if those are newer
    text: Text
    max_length: int
    generated: bool
    sample: Sample | None = Field(default=None, exclude_if=is_unset)

    @property
    def name(self) -> str:
        return f"{self.corpus}.{self.text.source}-{self.text.target}"

    @property
    def test_corpus(self) -> str:
        return self.retested_as or self.corpus_id

    @property
    def whole_corpus(self) -> str:
        return self.sample.of if self.sample else self.corpus_id

    @property
    def rehearsed(self) -> int | None:
        return self.sample.rehearsed if self.sample else None

    @property
    def held_out(self) -> int | None:
        """The most sentences of the validation set and of each test set."""
        return self.rehearsed or (self.sample.held_out if self.sample else None)

    def read(self, cleaned: Path, split: str) -> tuple[list[str], list[str]]:
        """The sources and references of the validation or the test set."""
        sources, references = (cleaned / f"{split}.{each}" for each in self.text.languages)
        return (
            list(islice(read_lines(sources), self.held_out)),
            list(islice(read_lines(references), self.held_out)),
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
    settings: dict[str, Any] = Field(default_factory=dict)  # the base model's own
    parent: str | None = None  # the id of the weights that it starts from
    protects: bool = False  # whether its text teaches it to copy stand-ins
    tidies: bool = Field(default=False, exclude_if=is_unset)  # whether its text has noise
    variant: str | None = None  # its name, if it has changed more than N, K and the strategy
    code: tuple[str, ...] = Field(default=(), exclude_if=is_unset)  # hashes, of any plug-ins'
    attempt: int = Field(default=0, exclude_if=is_unset)  # how often `retrain` has put it aside

    @property
    def renews(self) -> bool:
        """Whether it is RenewNAT on its base model."""
        return isinstance(self.network, NatNetwork) and self.network.renew_layers > 0

    @property
    def has_npd(self) -> bool:
        """Whether a length beam is a choice: a model without a draft has one anyway."""
        method = BASE_MODELS.get(self.base_model or "")
        return bool(method and method.predicts_length and method.drafts)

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
        added = filter(None, (self.settings, self.parent, self.code, self.attempt))
        return identify(self.name, revision, self.dataset_id, *model, *added)

    @property
    def shape(self) -> str:
        """An id of all that decides how long an update takes."""
        training = self.training.but(updates=1, warmup=1, validate_every=1, patience=None)
        model = self.base_model, self.network, self.settings, self.code
        return identify(self.direction.corpus, self.direction.whole_corpus, *model, training)

    def architecture(self, vocabulary_size: int) -> Architecture:
        assert isinstance(self.network, NatNetwork) and self.base_model
        return Architecture(
            network=self.network,
            base_model=self.base_model,
            settings=self.settings,
            vocabulary_size=vocabulary_size,
            max_length=self.direction.max_length,
        )

    def transformer(self, vocabulary_size: int) -> TransformerArchitecture:
        sizes = {"vocabulary_size": vocabulary_size, "max_length": self.direction.max_length}
        return TransformerArchitecture(network=self.network, **sizes)

    @property
    def taught(self) -> Decoding:
        """What its training text has prepared it for."""
        flags = {"protect": self.protects, "tidy": self.tidies}
        return Decoding().but(**{name: True for name, is_set in flags.items() if is_set})

    def decoding(self, **rule: float) -> Decoding:
        """With this alpha or delta, as far as the model's training allows one (Table 3)."""
        assert isinstance(self.training, NatTraining) and self.base_model
        untuned = self.taught.over(OwnSettings.of(self.base_model, self.settings).decoding)
        if not self.renews:
            return untuned
        strategy = STRATEGIES[self.training.strategy]
        return untuned.but(**(rule if strategy.masks else {}), renew_all=strategy.renews_all)
