"""The whole of config.yaml."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from renewnat.config.addresses import is_shipped
from renewnat.config.base import (
    Count,
    Distinct,
    Name,
    Positive,
    Rate,
    Seed,
    Settings,
    Share,
    Size,
    choices,
    is_unset,
)
from renewnat.config.comparisons import Comparison, Directions, Variant
from renewnat.config.corpus import Corpus, Distilled, Download
from renewnat.config.decoding import DecodingSettings
from renewnat.config.methods import BASE_MODELS, BaseModelName, StrategyName
from renewnat.config.models import Device
from renewnat.config.noise import Noise
from renewnat.config.presets import Preset
from renewnat.config.pretrained import Pretrained
from renewnat.config.site import Cluster, Gpus

STAND_IN_SHARE = 0.04
EXAMPLES = 5


class Teaching(Settings):
    beam: Size
    max_failed: Share = 1
    monolingual_share: Annotated[Rate, Field(ge=0.01, le=0.99)] | None = None
    stand_in_share: Share | None = 0
    noise: Noise | None = None
    inherit: bool = False


class Timing(Settings):
    sentences: Size
    batch: Size
    other_batches: tuple[Size, ...] = ()
    batch_sizes: tuple[Size, ...] = Field(default=(), exclude_if=is_unset)
    warmup: Count
    threads: Size
    idle_only: bool = True

    @model_validator(mode="after")
    def _fills_its_batches(self) -> Self:
        if max(self.batch_sizes, default=0) > self.sentences:
            raise ValueError(f"batch_sizes: raise sentences to at least {max(self.batch_sizes)}")
        return self


class Rehearsal(Settings):
    updates: Size
    sentences: Size


class Artifacts(Settings):
    table1: Directions | None
    table2: Directions | None
    table3: Directions | None
    table4: Directions | None
    table5: Directions | None
    figure2: Directions | None
    figure3: Directions | None


def _drafts(name: str) -> str:
    if not BASE_MODELS[name].drafts:
        raise ValueError(f"{name} has no draft for RenewNAT to renew: choose another base model")
    return name


Drafting = Annotated[BaseModelName, AfterValidator(_drafts)]


class Ablations(Settings):
    base_model: Drafting
    layers: Annotated[tuple[tuple[Size, Size], ...], Distinct]
    strategies: Annotated[tuple[StrategyName, ...], Distinct]
    swept: Annotated[tuple[Drafting, ...], Distinct]
    length_edges: Annotated[tuple[Size, ...], Distinct] | None
    raw: bool = False
    seeds: Annotated[tuple[Seed, ...], Distinct] | None = None
    figure2_rows: tuple[str, ...] = ()
    figure3_rows: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _leave_a_draft_layer(self) -> Self:
        for n, k in self.layers:
            if k >= n:
                raise ValueError(f"layers: [{n}, {k}] leaves no draft layer: make K less than N")
        return self


def _check(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{key}: unknown {name!r}: {choices(name, known)}")


def _without_nulls(tables: Any) -> Any:
    """So that an overlay can leave out an earlier one's table."""
    if not isinstance(tables, dict):
        return tables
    return {name: table for name, table in tables.items() if table is not None}


class Plugins(Settings):
    plugins: tuple[Path, ...] = ()


class Config(Plugins):
    study: Name
    directions: Directions
    base_models: Annotated[tuple[BaseModelName, ...], Distinct]
    seeds: Annotated[tuple[Seed, ...], Distinct]
    mirror: Path | None
    scale: Annotated[Positive, Field(le=100)] = 1
    sample: Size | None = None
    sample_held_out: Size | None = Field(default=None, exclude_if=is_unset)
    rehearsal: Rehearsal | None = None
    train_baseline: bool
    device: Device
    tokens_per_device: Size
    save_minutes: Annotated[Positive, Field(le=30)]
    bfloat16: bool = False
    stop_collapsed: bool = True
    check: bool
    gpus: Gpus
    cluster: Cluster
    comet: Annotated[str, Field(min_length=1)] | None
    examples: Count | None
    artifacts: Artifacts
    ablations: Ablations
    variants: dict[Name, Variant]
    tables: Annotated[dict[Name, Comparison], BeforeValidator(_without_nulls)]
    distilled: dict[str, Distilled]
    pretrained: dict[str, Pretrained] = Field(default_factory=dict)
    distillation: Teaching
    decoding: DecodingSettings
    timing: Timing
    credits: dict[Name, str] = Field(default_factory=dict)
    own_corpus: dict[str, Any]
    corpora: dict[Name, Corpus]
    presets: dict[Name, Preset]
    _addresses: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def addresses(self) -> dict[str, str]:
        """Those with a secret, by the forms without it that all settings hold."""
        return self._addresses

    def mirror_places(self, file: Download) -> list[Path]:
        """Where a mirror may hold it: under any corpus that has it."""
        return [
            Path(name, corpus.mirror_name(each))
            for name, corpus in self.corpora.items()
            for each in corpus.all_downloads()
            if each.identity == file.identity
        ]

    def corpus(self, name: str) -> Corpus:
        """With the language that it is split by, which may depend on the study's directions."""
        corpus = self.corpora[name]
        if not corpus.split or corpus.split.by:
            return corpus
        first, second = corpus.languages
        forwards, backwards = f"{name}.{first}-{second}", f"{name}.{second}-{first}"
        only_backwards = backwards in self.directions and forwards not in self.directions
        return corpus.but(split=corpus.split.but(by=second if only_backwards else first))

    def stand_in_share(self, name: str) -> float:
        """Of a corpus. Unless it is set, the user's own are protected where they can be."""
        corpus, share = self.corpora[name], self.distillation.stand_in_share
        if share is not None:
            return share
        return STAND_IN_SHARE if corpus.is_own and not corpus.moses else 0

    def examples_of(self, name: str) -> int:
        """How many test sentences are quoted. Of a user's own corpus, none unless asked."""
        if self.examples is not None:
            return self.examples
        corpus = self.corpora[name]
        is_public = not corpus.is_own and all(is_shipped(each.url) for each in corpus.downloads())
        return EXAMPLES if is_public else 0

    def directions_of(self, artifact: str) -> list[str]:
        corpus, languages = self.directions[0].split(".")
        reverse = f"{corpus}.{'-'.join(languages.split('-')[::-1])}"
        words = {"all": self.directions, "first": self.directions[:1], "reverse": (reverse,)}
        listed = self._listed()[artifact]
        return list(dict.fromkeys(name for word in listed for name in words.get(word, (word,))))

    @staticmethod
    def models() -> list[str]:
        """The rows that a table can name without a variant."""
        renewing = [f"{name}+renewnat" for name, model in BASE_MODELS.items() if model.drafts]
        return ["teacher", "transformer", *BASE_MODELS, *renewing]

    def _listed(self) -> dict[str, tuple[str, ...]]:
        own = {f"table-{name}": table.directions for name, table in self.tables.items()}
        return {name: directions or () for name, directions in self.artifacts} | own

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        known = [
            f"{name}.{source}-{target}"
            for name, corpus in self.corpora.items()
            for source, target in (corpus.languages, corpus.languages[::-1])
        ]
        listable = [*known, "all", "first", "reverse"]
        models = self.models()
        rows = [*models, *self.variants]
        _check("directions", self.directions, known)
        _check("distilled", self.distilled, known)
        _check("pretrained", self.pretrained, known)
        for name, teacher in self.pretrained.items():
            corpus = self.corpora[name.split(".")[0]]
            if teacher.is_checkpoint and not corpus.segmented:
                raise ValueError(
                    f"pretrained.{name}: a fairseq checkpoint needs a corpus in its own subwords: "
                    "give the corpus `data_bin` or `segmented`"
                )
            if not teacher.is_checkpoint and (corpus.segmented or corpus.keeps_tokens):
                raise ValueError(
                    f"pretrained.{name}: it needs text that is not segmented or tokenized"
                )
            _check(f"pretrained.{name}.codes", teacher.codes, name.split(".")[1].split("-"))
        for name, directions in self.artifacts:
            _check(f"artifacts.{name}", directions or (), listable)
        for name, table in self.tables.items():
            _check(f"tables.{name}.rows", table.rows or (), rows)
            _check(f"tables.{name}.directions", table.directions, listable)
        _check("ablations.figure2_rows", self.ablations.figure2_rows, rows)
        _check("ablations.figure3_rows", self.ablations.figure3_rows, rows)
        for name, variant in self.variants.items():
            _check(f"variants.{name}.translations", variant.translated_directions, known)
            _check(f"variants.{name}.like", filter(None, [variant.like]), rows)
        for name, corpus in self.corpora.items():
            _check(f"corpora.{name}.preset", [corpus.preset], self.presets)
        for name, preset in self.presets.items():
            if isinstance(floors := preset.teacher.min_bleu, dict):
                _check(f"presets.{name}.teacher.min_bleu", floors, [*known, "other"])
        return self

    @model_validator(mode="after")
    def _batches_hold_the_longest_sentence(self) -> Self:
        used = {each.split(".")[0] for name in self._listed() for each in self.directions_of(name)}
        for name, corpus in ((name, self.corpora[name]) for name in sorted(used)):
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
        if not any(self._listed().values()):
            raise ValueError("artifacts: all are null: give at least one its directions")
        if self.rehearsal and not self.sample:
            raise ValueError("rehearsal: give sample too, as configs/rehearsal.yaml does")
        if self.sample_held_out and not self.sample:
            raise ValueError("sample_held_out: give sample too, as configs/trial.yaml does")
        if self.distilled.keys() - self.pretrained.keys() and self.decoding.ranker == "teacher":
            raise ValueError("decoding.ranker: with distilled text there is no teacher: use model")
        cannot_rank = not all(teacher.is_checkpoint for teacher in self.pretrained.values())
        if cannot_rank and self.decoding.ranker == "teacher":
            raise ValueError("decoding.ranker: a pretrained teacher has other subwords: use model")
        for name, teacher in self.pretrained.items():
            if name in self.distilled and not teacher.is_checkpoint:  # it could only distil
                raise ValueError(f"{name} is under both distilled and pretrained: leave one out")
        return self
