"""The settings of one model: its network and its training."""

from functools import cached_property
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from renewnat.config.base import (
    Amount,
    Count,
    Positive,
    Rate,
    Settings,
    Share,
    Size,
    is_unset,
)
from renewnat.config.decoding import ENGINES, Decoding
from renewnat.config.methods import (
    BASE_MODELS,
    DRAFT_LOSSES,
    STRATEGIES,
    BaseModel,
    BaseModelName,
    DraftLossName,
    StrategyName,
)
from renewnat.errors import RenewNATError

Device = Literal["auto", "cpu", "cuda"]
MaxLength = Annotated[Size, Field(ge=8, le=1000)]  # fairseq's Transformer has 1,024 positions
AUTHORS_NETWORK = {
    "norm": "post",
    "copy_function": "attention",
    "positions_every_layer": True,
    "starting_positions": "random",
}


class Network(Settings):
    encoder_layers: Size
    decoder_layers: Size
    width: Size
    feed_forward: Size
    heads: Size
    norm: Literal["pre", "post"]
    dropout: Rate

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"make width ({self.width}) a multiple of heads ({self.heads})")
        return self

    def parameters(self, vocabulary_size: int) -> int:
        """Close enough for disk space, memory and time: the matrices only."""
        encoder_layer = 4 * self.width**2 + 2 * self.width * self.feed_forward
        decoder_layer = encoder_layer + 4 * self.width**2
        layers = self.encoder_layers * encoder_layer + self.decoder_layers * decoder_layer
        return layers + vocabulary_size * self.width


class NatNetwork(Network):
    renew_layers: Count
    copy_function: Literal["uniform", "soft", "attention"]
    copy_temperature: Positive
    positions_every_layer: bool
    max_length_offset: Size
    upsampling: Annotated[Size, Field(le=8)] = 2
    starting_positions: Literal["random", "sinusoidal"] = "random"
    form: Literal["scaled", "authors", "source_scaled"] = "scaled"  # see model/forms.py

    @model_validator(mode="after")
    def _leaves_a_draft_layer(self) -> Self:
        if self.renew_layers >= self.decoder_layers:
            raise ValueError(
                f"renew_layers (K = {self.renew_layers}) leaves no layer for the draft: "
                f"make it less than decoder_layers (N = {self.decoder_layers})"
            )
        return self


class OwnSettings(Settings):
    """A base model's own settings, and what is known of it without torch."""

    unused: ClassVar[tuple[str, ...]] = ("upsampling",)  # keys of `network` and `training`
    decoding: ClassVar[Decoding] = Decoding()  # before the validation set tunes it
    draft_name: ClassVar[str] = "their draft"

    @classmethod
    def of(cls, base_model: str, given: dict[str, Any], key: str = "settings") -> "OwnSettings":
        return resolve_name(BASE_MODELS[base_model].settings).checked(given, key)

    def longest_draft(self, network: NatNetwork, source_length: int) -> int:
        """In positions. With a predicted length, only the longest source sets a limit."""
        return source_length

    def positions_needed(self, target: list[str]) -> int:
        return len(target)


class Architecture(Settings):
    """All that it takes to build a NAT model."""

    network: NatNetwork
    base_model: BaseModelName
    settings: dict[str, Any] = Field(default_factory=dict)
    vocabulary_size: Size
    max_length: MaxLength

    @property
    def method(self) -> BaseModel:
        return BASE_MODELS[self.base_model]

    @cached_property
    def own(self) -> Any:
        return OwnSettings.of(self.base_model, self.settings)

    @cached_property
    def form(self) -> Any:
        return resolve_name("renewnat.model.forms:form_of")(self)

    @property
    def renew_layers(self) -> int:
        """K."""
        return self.network.renew_layers if self.method.drafts else self.network.decoder_layers

    @property
    def max_draft_length(self) -> int:
        return self.own.longest_draft(self.network, self.max_length) + self.form.ends

    def reads_trigrams(self, decoding: Decoding) -> bool:
        return resolve_name(self.method.search)(**decoding.search).reads_trigrams

    def check(self, decoding: Decoding) -> None:
        """Refuses a way of decoding that this model cannot follow."""
        if decoding.beam > 1 or decoding.length_penalty != 1 or decoding.engine == "ctranslate2":
            raise RenewNATError(
                "Only a Transformer takes beam, length_penalty, or the engine ctranslate2."
            )
        if decoding.engine not in ENGINES:
            raise RenewNATError(f"The engine {decoding.engine} has been removed. Use native.")
        if decoding.engine == "native" and not self.method.native_network:
            raise RenewNATError(
                f"The native engine cannot run {self.method.model}, a network in PyTorch. "
                "Use the torch engine."
            )
        resolve_name(self.method.search).checked(decoding.search, "The search")
        if decoding.length_beam > 1 and not self.method.predicts_length:
            raise RenewNATError("This model predicts no length, so its length beam must be 1.")
        if not self.renew_layers and (decoding.renews or decoding.passes > 1):
            raise RenewNATError("This model has no layers that renew: leave out alpha and passes.")
        if not self.method.drafts and not (decoding.passes and decoding.delta == 1):
            raise RenewNATError("This model has no draft: it takes no alpha, and 1 pass or more.")
        if decoding.length == "oracle" and not self.method.predicts_length:
            raise RenewNATError("This model predicts no length, so it cannot take the reference's.")
        decoding.check_rule(can_renew=bool(self.renew_layers and decoding.passes))


class TransformerArchitecture(Settings):
    network: Network
    vocabulary_size: Size
    max_length: MaxLength

    @property
    def exact_parameters(self) -> int:
        """The matrices, and the biases and LayerNorms."""
        network, width = self.network, self.network.width
        attention, feed_forward, norm = 4 * width, network.feed_forward + width, 2 * width
        encoder = network.encoder_layers * (attention + feed_forward + 2 * norm)
        decoder = network.decoder_layers * (2 * attention + feed_forward + 3 * norm)
        last_norms = 2 * norm if network.norm == "pre" else 0
        return network.parameters(self.vocabulary_size) + encoder + decoder + last_norms

    def check(self, decoding: Decoding) -> None:
        deployed = "shortlist", "split_sentences", "protect", "tidy", "length_penalty"
        others = decoding.given().keys() - {"beam", "engine", "rule", "rule_options", *deployed}
        if others or decoding.engine not in ("torch", "ctranslate2"):
            raise RenewNATError(
                f"A Transformer takes only beam, rule, {', '.join(deployed)}, and the engine "
                "torch or ctranslate2."
            )
        decoding.check_rule(can_renew=False)
        if decoding.engine == "ctranslate2":
            return
        for name in deployed:
            if getattr(decoding, name) != Decoding.model_fields[name].default:
                raise RenewNATError(f"A Transformer's {name} needs the engine ctranslate2.")


class Training(Settings):
    updates: Count  # with 0, a run is its parent as it is
    batch_tokens: Size
    learning_rate: Positive
    warmup: Size
    schedule: Literal["inverse_sqrt", "linear"]
    adam_betas: tuple[Rate, Rate]
    adam_eps: Positive
    weight_decay: Amount
    clip_norm: Amount
    label_smoothing: Rate
    validate_every: Size
    average_best: Size
    optimizer: Literal["adamw", "fairseq_adam", "muon"] = "adamw"
    patience: Size | None = Field(default=None, exclude_if=is_unset)
    sampled_softmax: Size | None = Field(default=None, exclude_if=is_unset)

    def scaled(self, share: float) -> Self:
        counts = ("updates", "warmup", "validate_every")
        scaled = {name: max(1, round(share * getattr(self, name))) for name in counts}
        return self.but(**scaled) if self.updates else self

    def cut_to(self, updates: int) -> Self:
        """It is validated once, at its end."""
        updates = min(updates, self.updates)
        return self.but(updates=updates, validate_every=max(1, updates))

    @property
    def ignores_budget(self) -> bool:
        """Whether a longer run takes the same steps, and so can continue this one."""
        return self.schedule == "inverse_sqrt"


class NatTraining(Training):
    length_weight: Positive
    glancing: tuple[Share, Share]
    validation_alpha: Share
    validation_tokenized: bool = False
    rank_by: Literal["renewed", "better"] = "renewed"
    strategy: StrategyName = "target_tokens"
    mixed_share: Share = 0.5
    cmlmc_share: Share = 0.3
    strategy_options: dict[str, Any] = Field(default_factory=dict, exclude_if=is_unset)
    draft_loss: DraftLossName | None = Field(default=None, exclude_if=is_unset)
    draft_loss_options: dict[str, Any] = Field(default_factory=dict, exclude_if=is_unset)

    def options(self, key: str = "strategy_options") -> Settings:
        """The strategy's own settings."""
        return resolve_name(STRATEGIES[self.strategy].options).checked(self.strategy_options, key)

    def loss_options(self, key: str = "draft_loss_options") -> Settings:
        kind = resolve_name(DRAFT_LOSSES[self.draft_loss].options) if self.draft_loss else Settings
        return kind.checked(self.draft_loss_options, key)

    @property
    def ignores_budget(self) -> bool:
        if self.draft_loss:  # it may follow a schedule of its own
            return False
        return super().ignores_budget and self.glancing[0] == self.glancing[1]
