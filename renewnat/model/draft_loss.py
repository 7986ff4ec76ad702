"""`training.draft_loss`: a loss that takes the place of the base model's own on the draft."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from renewnat.config.methods import DRAFT_LOSSES
from renewnat.config.models import NatTraining
from renewnat.errors import RenewNATError
from renewnat.model.losses import IMPOSSIBLE, Drafted
from renewnat.model.renewnat import Encoded, RenewNAT


class Draft(NamedTuple):
    """What a loss is given. L is T, unless the base model predicts no length."""

    log_probabilities: Tensor  # (batch, L, vocabulary), in fp32. Column i is the id i.
    target: Tensor  # (batch, T), padded on the right
    counted: Tensor  # (batch, L): true where a position takes a loss
    usual_loss: Tensor  # the base model's own
    update: int  # the number of updates before this one
    training: NatTraining
    states: Tensor  # (batch, L, width)
    encoded: Encoded
    model: RenewNAT
    logged: dict[str, Tensor]

    def log(self, name: str, value: Tensor | float) -> None:
        """Shows a number in the training's log and in TensorBoard. It is not part of the loss."""
        self.logged[name] = (
            torch.as_tensor(value, device=self.target.device).detach().float().mean()
        )


class OwnLoss(NamedTuple):
    """The run's `draft_loss`, on one batch."""

    model: RenewNAT
    encoded: Encoded
    training: NatTraining
    update: int
    logged: dict[str, Tensor]

    def of_draft(self, drafted: Drafted, target: Tensor) -> Tensor:
        if drafted.counted is None or "pot" not in drafted.terms:
            raise RenewNATError(
                f"The loss {self.training.draft_loss} replaces the term 'pot', so the base model's "
                "objective must return that, and also the `layers` and `counted` of Drafted."
            )
        return self.of_layers(drafted.layers, target, drafted.counted, drafted.terms["pot"])

    def of_layers(
        self, layers: Sequence[Tensor], target: Tensor, counted: Tensor, usual_loss: Tensor
    ) -> Tensor:
        """The mean over the layers that predict."""
        name, first = str(self.training.draft_loss), self.model.form.first_predicted
        function, options = resolve_name(DRAFT_LOSSES[name].function), self.training.loss_options()
        if self.model.architecture.method.predicts_length:
            counted = counted & (target >= first)  # a symbol that cannot be predicted is no target
        found = []
        for states in layers:
            words = self.model.logits(states).float().log_softmax(-1)
            draft = Draft(
                log_probabilities=functional.pad(words, (first, 0), value=IMPOSSIBLE),
                target=target,
                counted=counted,
                usual_loss=usual_loss,
                states=states,
                **self._asdict(),
            )
            loss = function(draft, options)
            if not isinstance(loss, Tensor) or loss.ndim:
                raise RenewNATError(f"The loss {name} must return a tensor with a single number.")
            found.append(loss)
        return torch.stack(found).mean()
