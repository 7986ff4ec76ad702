"""A way of decoding, as one value."""

from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_serializer, model_validator

from renewnat.config.base import Amount, Count, Distinct, Settings, Share, Size, one_of
from renewnat.config.methods import BASE_MODELS, BaseModelName
from renewnat.config.old_formats import REMOVED_ENGINE
from renewnat.errors import RenewNATError

LengthBeam = Annotated[Size, Field(le=64)]
LengthPenalty = Annotated[Amount, Field(le=10)]
Option = float | str
Ranker = Literal["model", "teacher"]
ENGINES = ["torch", "native", "ctranslate2"]


def _engine(name: str) -> str:
    """Stored scores may name the removed one."""
    return name if name == REMOVED_ENGINE else one_of(ENGINES)(name)


Engine = Annotated[str, AfterValidator(_engine), WithJsonSchema({"enum": ENGINES})]


class Decoding(Settings):
    """It holds only the fields that were given, so that it can be laid `over` a MODEL's own."""

    search: dict[str, Option] = Field(default_factory=dict)  # of the base model's draft
    alpha: Share = 0.0  # tokens less sure than this are masked
    delta: Share = 0.0  # and so is this share of each sentence's least sure ones
    renew_all: bool = False  # predict the unmasked tokens again too
    passes: Annotated[Count, Field(le=100)] = 1  # of renewal; 0 leaves the draft
    length_beam: LengthBeam = 1
    ranker: Ranker = "model"
    length_weight: Amount = 0.0  # of log P(T | X), when the model ranks NPD's candidates
    shortlist: bool = False
    split_sentences: bool = False  # translate a line sentence by sentence
    protect: bool = False  # numbers, addresses and placeholders pass as stand-ins
    tidy: bool = False  # capitals, title case, and quotes or a dash around a sentence, go round it
    beam: Annotated[Size, Field(le=1000)] = 1  # of an autoregressive model
    length_penalty: LengthPenalty = 1.0  # ranks by log P / length ** this
    engine: Engine = "torch"

    @model_serializer
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if name in self.model_fields_set}

    def __hash__(self) -> int:
        return hash((self.alpha, self.passes, self.length_beam, self.engine))  # `search` has none

    def but(self, **changes: Any) -> Self:
        return self.model_validate(self.given() | changes)

    def over(self, stored: Self) -> Self:
        changes = self.given() | ({"search": stored.search | self.search} if self.search else {})
        if changes.keys() & {"alpha", "delta"}:  # one rule for masking takes the other's place
            changes |= {"alpha": self.alpha, "delta": self.delta}
        return stored.but(**changes)

    @property
    def needs_cpu(self) -> bool:
        return self.engine == "native"

    @property
    def takes_lines_as_they_are(self) -> bool:
        return not (self.split_sentences or self.protect or self.tidy)

    @property
    def renews(self) -> bool:
        return bool(self.passes and (self.alpha or self.delta or self.renew_all))


class DecodingSettings(Settings):
    """The config's `decoding`: what the validation set chooses from, and how tables decode."""

    mask_by: Literal["alpha", "delta"]
    alphas: Annotated[tuple[Share, ...], Distinct]
    deltas: Annotated[tuple[Share, ...], Distinct]
    searches: dict[BaseModelName, dict[str, Annotated[tuple[Option, ...], Distinct]]] = Field(
        default_factory=dict
    )
    length_beam: LengthBeam
    ranker: Ranker
    beam: Size
    length_penalties: Annotated[tuple[LengthPenalty, ...], Distinct] = (1,)

    @property
    def tunes_transformers(self) -> bool:
        return self.length_penalties != (1,)

    @model_validator(mode="after")
    def _searches_take_them(self) -> Self:
        try:
            for name, options in self.searches.items():
                resolve_name(BASE_MODELS[name].search).candidates(options)
        except RenewNATError as error:
            raise ValueError(f"searches.{name}: {error}") from None
        return self
