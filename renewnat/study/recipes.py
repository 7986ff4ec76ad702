"""A recipe: a run's settings as the config gives them, before a seed and its text are added."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from renewnat.config.decoding import Decoding
from renewnat.config.methods import BASE_MODELS, DRAFT_LOSSES, STRATEGIES, DraftLoss, Strategy
from renewnat.config.models import NatNetwork, NatTraining, Network, OwnSettings, Training
from renewnat.config.plugins import base_model_origin, origin_of
from renewnat.config.presets import Nat, Overrides
from renewnat.errors import RenewNATError
from renewnat.study.texts import OwnVocabulary

# What enters a run's id in place of a setting that it does not use, unless that has a default.
UNUSED: dict[str, Any] = {"glancing": (0, 0), "validation_alpha": 0}


@dataclass(frozen=True)
class StoredParent:
    id: str
    weights: Path
    decoding: Decoding | None = None  # a model folder's


@dataclass(frozen=True)
class Recipe:
    role: Literal["teacher", "baseline", "nat"]
    network: Network
    training: Training
    base_model: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    raw: bool = False
    vocabulary: OwnVocabulary | None = None
    parent: "Recipe | StoredParent | None" = None
    variant: str | None = None
    seeds: tuple[int, ...] | None = None  # if they are not the study's

    @classmethod
    def of(cls, preset: Nat, base_model: str) -> Self:
        recipe = cls("nat", preset.network, preset.training, base_model)
        if not BASE_MODELS[base_model].drafts:
            recipe = recipe.shaped(k=0)
        if preset.network.form == "authors" and not BASE_MODELS[base_model].takes_authors_form:
            recipe = replace(recipe, network=recipe.network.but(form="scaled"))
        own = preset.by_base_model.get(base_model, Overrides())
        return recipe.overridden(own, f"nat.by_base_model.{base_model}")

    def shaped(
        self, n: int | None = None, k: int | None = None, strategy: str | None = None
    ) -> Self:
        """With the three settings that a run's name shows."""
        layers = {"decoder_layers": n, "renew_layers": k}
        network = self.network.but(**{key: v for key, v in layers.items() if v is not None})
        return replace(self, network=network, training=_with_strategy(self.training, strategy))

    def overridden(self, changes: Overrides, key: str) -> Self:
        network = self.network.checked(dict(self.network) | changes.network, f"{key}.network")
        training = _changed(self.training, changes.training, f"{key}.training")
        settings = self.settings | changes.settings
        if isinstance(network, NatNetwork) and self.base_model:
            own = OwnSettings.of(self.base_model, settings, f"{key}.settings")
            settings = own.model_dump(mode="json", exclude_defaults=True)
            if network.form == "authors" and not BASE_MODELS[self.base_model].takes_authors_form:
                raise RenewNATError(
                    f"{key}.network: the authors' form is for models that draft at a predicted "
                    f"length, which {self.base_model} does not. Use the form scaled."
                )
            if network.renew_layers and not BASE_MODELS[self.base_model].drafts:
                raise RenewNATError(f"{key}.network: all its layers renew: leave out renew_layers.")
            _check_loss(training, self.base_model, f"{key}.training.draft_loss")
        elif settings:
            raise RenewNATError(f"{key}.settings: only a base model has settings of its own.")
        return replace(self, network=network, training=training, settings=settings)

    def is_named_like(self, other: Self) -> bool:
        """Whether it differs from `other` only in what a run's name shows."""
        if isinstance(self.network, NatNetwork) and isinstance(self.training, NatTraining):
            n, k = self.network.decoder_layers, self.network.renew_layers
            other = other.shaped(n, k, self.training.strategy)
        same_start = (self.vocabulary, self.parent) == (other.vocabulary, other.parent)
        return same_start and self.used(UNUSED) == other.used(UNUSED)

    def used(self, instead: dict[str, Any]) -> dict[str, Any]:
        """A Run's fields. What it does not use is reset, so that changing it retrains nothing."""
        unused = self._unused()

        def reset(settings: Network | Training) -> Any:
            changes = {}
            for key, field_ in type(settings).model_fields.items():
                if key in unused and key in instead:
                    changes[key] = instead[key]
                elif key in unused and not field_.is_required():
                    changes[key] = field_.get_default(call_default_factory=True)
            return settings.but(**changes)

        network, training = reset(self.network), reset(self.training)
        model = {"base_model": self.base_model, "settings": self.settings}
        return model | {"network": network, "training": training}

    def code(self) -> tuple[str, ...]:
        """Hashes of the plug-ins' code that it runs."""
        origins = [base_model_origin(self.base_model)]
        if isinstance(self.training, NatTraining):
            if "strategy" not in self._unused():
                origins.append(origin_of(Strategy, self.training.strategy))
            origins.append(origin_of(DraftLoss, self.training.draft_loss))
        return tuple(origin.code for origin in origins if origin)

    def _unused(self) -> set[str]:
        network, training = self.network, self.training
        if not (self.base_model and isinstance(network, NatNetwork)):
            return set()
        assert isinstance(training, NatTraining)
        unused = {key for strategy in STRATEGIES.values() for key in strategy.settings}
        if network.renew_layers and origin_of(Strategy, training.strategy):
            unused = set()  # a plug-in's may read any of them
        elif network.renew_layers:
            unused -= set(STRATEGIES[training.strategy].settings)
        else:
            unused |= {"validation_alpha", "rank_by", "strategy", "strategy_options"}
        if not BASE_MODELS[self.base_model].glances:
            unused.add("glancing")
        if network.copy_function != "soft":
            unused.add("copy_temperature")
        return unused | set(OwnSettings.of(self.base_model, self.settings).unused)


def _with_strategy(training: Training, strategy: str | None) -> Training:
    """One strategy's options do not pass to another."""
    if strategy is None or strategy == getattr(training, "strategy", None):
        return training
    return training.but(strategy=strategy, strategy_options={})


def _changed(training: Training, changes: dict[str, Any], key: str) -> Training:
    changed = training.checked(dict(training) | changes, key)
    if not (isinstance(training, NatTraining) and isinstance(changed, NatTraining)):
        return changed
    for method in ("strategy", "draft_loss"):
        name = f"{method}_options"
        is_same = getattr(changed, method) == getattr(training, method)
        kept = getattr(training, name) if is_same else {}
        changed = changed.but(**{name: kept | changes.get(name, {})})
    options = {
        "strategy_options": changed.options(f"{key}.strategy_options"),
        "draft_loss_options": changed.loss_options(f"{key}.draft_loss_options"),
    }
    for name, checked in options.items():
        changed = changed.but(**{name: checked.model_dump(mode="json", exclude_defaults=True)})
    return changed


def _check_loss(training: Training, base_model: str, key: str) -> None:
    name = getattr(training, "draft_loss", None)
    if not name or BASE_MODELS[base_model].predicts_length:
        return
    if DRAFT_LOSSES[name].needs_target_length:
        raise RenewNATError(
            f"{key}: {name} needs a draft of the target's length, and that of {base_model} is "
            "longer. If your loss can handle that, register it with needs_target_length=False."
        )
