"""The methods that a config may name: base models, MLM strategies, losses and decoding rules.

Plug-ins add to them. Code is given by name, so that reading a config never loads torch.
"""

from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from renewnat.config.base import one_of

# The classes that native/ has too, under the same names. A subclass may do anything, so is not one.
NATIVE_NETWORKS = (
    "renewnat.model.renewnat:RenewNAT",
    "renewnat.model.dslp:Dslp",
    "renewnat.model.ctc.model:Ctc",
    "renewnat.model.dat.model:Dat",
)
NATIVE_SEARCHES = ("renewnat.runtime.search:Search", "renewnat.model.ctc.collapse:Collapse")


class BaseModel(NamedTuple):
    label: str
    model: str = "renewnat.model.renewnat:RenewNAT"
    objective: str = "renewnat.model.objectives:draft_losses"
    settings: str = "renewnat.config.models:OwnSettings"  # this and the search import no torch
    search: str = "renewnat.runtime.search:Search"
    glances: bool = True  # whether training.glancing applies
    predicts_length: bool = True  # if not, the source's length sets the draft's
    drafts: bool = True  # if not, all N layers renew, and start from masks alone
    weighs_length: bool = False  # whether P(T | X) counts when it ranks its own candidates
    in_paper: bool = False
    predicts_between_layers: bool = False  # as in DSLP, whose variant of each form it then gets

    @property
    def takes_authors_form(self) -> bool:
        """Any other gets the form `scaled`, whatever the preset's."""
        return self.drafts and self.predicts_length

    @property
    def native_network(self) -> str | None:
        """Its name in the native engine, if that can run it."""
        return self.model.partition(":")[2] if self.model in NATIVE_NETWORKS else None

    @property
    def native_search(self) -> str | None:
        """The same of its search. Any other runs in Python, on that engine's predictions."""
        return self.search.partition(":")[2] if self.search in NATIVE_SEARCHES else None


class Strategy(NamedTuple):
    example: str  # makes Y', and the positions that take a loss or the weight of each
    reads_draft: bool = True
    masks: bool = True  # whether decoding masks unsure tokens
    renews_all: bool = False  # whether decoding replaces the other tokens too
    settings: tuple[str, ...] = ()  # the keys of `training` that only this strategy uses
    options: str = "renewnat.config.base:Settings"  # the keys of `training.strategy_options`
    in_paper: bool = False


class DraftLoss(NamedTuple):
    function: str  # from a `Draft` and the options, the loss that replaces L_pot
    options: str = "renewnat.config.base:Settings"  # the keys of `training.draft_loss_options`
    needs_target_length: bool = True  # whether the draft must be as long as the target


class DecodingRule(NamedTuple):
    rule: str  # a subclass of Rule, whose fields are the keys of `decoding.rule_options`


BASE_MODELS = {
    "vanilla": BaseModel("Vanilla NAT", glances=False, in_paper=True),
    "glat": BaseModel("GLAT", in_paper=True),
    "glat_dslp": BaseModel(
        "GLAT + DSLP", "renewnat.model.dslp:Dslp", in_paper=True, predicts_between_layers=True
    ),
    "cmlm": BaseModel(
        "Mask-Predict",
        objective="renewnat.model.cmlm.model:draft_losses",
        settings="renewnat.model.cmlm.settings:CmlmSettings",
        glances=False,
        drafts=False,
        weighs_length=True,
        in_paper=True,
    ),
    "ctc": BaseModel(
        "CTC",
        "renewnat.model.ctc.model:Ctc",
        "renewnat.model.ctc.model:draft_losses",
        "renewnat.model.ctc.settings:CtcSettings",
        "renewnat.model.ctc.collapse:Collapse",
        predicts_length=False,
    ),
    "dat": BaseModel(
        "DA-Transformer",
        "renewnat.model.dat.model:Dat",
        "renewnat.model.dat.model:draft_losses",
        "renewnat.model.dat.settings:DatSettings",
        "renewnat.model.dat.paths:PathSearch",
        predicts_length=False,
    ),
}

_TABLE3 = "renewnat.model.strategies"
STRATEGIES = {
    "target_tokens": Strategy(f"{_TABLE3}:target_tokens", reads_draft=False, in_paper=True),
    "output_tokens": Strategy(f"{_TABLE3}:output_tokens", in_paper=True),
    "mixed_tokens": Strategy(f"{_TABLE3}:mixed_tokens", settings=("mixed_share",), in_paper=True),
    "renew_completely": Strategy(
        f"{_TABLE3}:renew_completely", masks=False, renews_all=True, in_paper=True
    ),
    "cmlmc": Strategy(
        f"{_TABLE3}:cmlmc", renews_all=True, settings=("cmlmc_share",), in_paper=True
    ),
}

DRAFT_LOSSES = {
    "oaxe": DraftLoss("renewnat.model.oaxe.loss:oaxe", "renewnat.model.oaxe.settings:OaxeOptions"),
}
DECODING_RULES = {"remove_repeats": DecodingRule("renewnat.model.remove_repeats:RemoveRepeats")}

BaseModelName = Annotated[str, AfterValidator(one_of(BASE_MODELS))]
StrategyName = Annotated[str, AfterValidator(one_of(STRATEGIES))]
DraftLossName = Annotated[str, AfterValidator(one_of(DRAFT_LOSSES))]
