"""A way of decoding, as one value."""

from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_serializer, model_validator

from renewnat.config.base import Amount, Count, Distinct, Settings, Share, Size, choices, one_of
from renewnat.config.methods import BASE_MODELS, DECODING_RULES, BaseModelName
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
    """It holds only the fields that were given, so that it can be laid `over` a model's own."""

    search: dict[str, Option] = Field(default_factory=dict)  # of the base model's draft
    alpha: Share = 0.0  # tokens less sure than this are masked
    delta: Share = 0.0  # and so is this share of each sentence's least sure ones
    renew_all: bool = False  # predict the unmasked tokens again too
    passes: Annotated[Count, Field(le=100)] = 1  # of renewal; 0 leaves the draft
    rule: str | None = None  # a report reads this name without the plug-in that has it
    rule_options: dict[str, Any] = Field(default_factory=dict)
    length: Literal["predicted", "oracle"] = "predicted"  # the oracle's is the reference's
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
        if changes.get("rule", stored.rule) != stored.rule:  # options do not pass to another rule
            changes["rule_options"] = self.rule_options
        elif self.rule_options:
            changes["rule_options"] = stored.rule_options | self.rule_options
        return stored.but(**changes)

    def marked(self, label: str) -> str:
        """An oracle's score must not pass for a real system's."""
        if self.length == "oracle" and "oracle" not in label.lower():
            return f"{label} (oracle length)"
        return label

    def made_rule(self) -> Any:
        """The decoding rule with its options, or None."""
        if not self.rule:
            if self.rule_options:
                raise RenewNATError("rule_options go with a rule. Name one under `rule`.")
            return None
        if self.rule not in DECODING_RULES:
            fix = choices(self.rule, DECODING_RULES)
            raise RenewNATError(
                f"No loaded plug-in has the rule {self.rule!r}. If it is yours, give its file with "
                f"--plugin or under `plugins`. If not, {fix}"
            )
        kind = resolve_name(DECODING_RULES[self.rule].rule)
        return kind.checked(self.rule_options, "rule_options", one_line=True)

    def check_rule(self, can_renew: bool) -> None:
        rule = self.made_rule()
        if rule and rule.chooses_masks and not can_renew:
            raise RenewNATError(
                f"The rule {self.rule} chooses which tokens to renew, and this model renews none. "
                "It needs layers that renew, and 1 pass or more."
            )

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


def listed(settings: dict[str, Any]) -> list[str]:
    """As a card or a table shows them. A switch that is on needs no value."""
    return [key if value is True else f"{key} {value}" for key, value in settings.items()]
