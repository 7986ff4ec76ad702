"""The settings of one model: its network, its training and its decoding."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from renewnat.config.base import Amount, Count, Distinct, Positive, Rate, Settings, Share, Size
from renewnat.config.methods import BASE_MODELS, STRATEGIES, BaseModelName, StrategyName

Device = Literal["auto", "cpu", "cuda"]

MAX_LENGTH_BEAM = 64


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


class NatNetwork(Network):
    renew_layers: Count
    copy_function: Literal["uniform", "soft", "attention"]
    copy_temperature: Positive
    positions_every_layer: bool
    max_length_offset: Size
    upsampling: Annotated[Size, Field(le=8)] = 2

    @model_validator(mode="after")
    def _leaves_a_draft_layer(self) -> Self:
        if self.renew_layers >= self.decoder_layers:
            raise ValueError(
                f"renew_layers (K = {self.renew_layers}) leaves no layer for the draft: "
                f"make it less than decoder_layers (N = {self.decoder_layers})"
            )
        return self


class Architecture(Settings):
    """All that it takes to build a NAT model."""

    network: NatNetwork
    base_model: BaseModelName
    vocabulary_size: Size
    max_length: Size

    @property
    def blanks(self) -> bool:
        return BASE_MODELS[self.base_model].blanks

    @property
    def max_draft_length(self) -> int:
        return self.max_length * (self.network.upsampling if self.blanks else 1)


class Training(Settings):
    updates: Size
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
    optimizer: Literal["adamw", "muon"] = "adamw"

    @property
    def ignores_budget(self) -> bool:
        """Whether a longer run takes the same steps, and so can continue this one."""
        return self.schedule == "inverse_sqrt"


class NatTraining(Training):
    length_weight: Positive
    glancing: tuple[Share, Share]
    validation_alpha: Share
    strategy: StrategyName = "target_tokens"
    mixed_share: Share = 0.5
    cmlmc_share: Share = 0.3

    @property
    def ignores_budget(self) -> bool:
        return super().ignores_budget and self.glancing[0] == self.glancing[1]

    def masking(self, **rule: float) -> "Masking":
        """How a model that was trained this way must renew (Table 3)."""
        strategy = STRATEGIES[self.strategy]
        return Masking(**(rule if strategy.masks else {}), renew_all=strategy.renews_all)


class Masking(Settings):
    """Which tokens of a draft are masked: those below alpha, and the least sure share delta."""

    alpha: Share = 0.0
    delta: Share = 0.0
    renew_all: bool = False  # predict the unmasked tokens again too


class Decoding(Settings):
    mask_by: Literal["alpha", "delta"]
    alphas: Annotated[tuple[Share, ...], Distinct]
    deltas: Annotated[tuple[Share, ...], Distinct]
    blank_penalties: Annotated[tuple[float, ...], Distinct]
    length_beam: Annotated[Size, Field(le=MAX_LENGTH_BEAM)]
    ranker: Literal["model", "teacher"]
    beam: Size
