"""With no draft, all that is left beside L_mlm is the length."""

from torch import Tensor

from renewnat.config.models import NatTraining
from renewnat.model.losses import Drafted, length_loss
from renewnat.model.renewnat import Encoded, RenewNAT


def draft_losses(
    model: RenewNAT, encoded: Encoded, target: Tensor, training: NatTraining, *_: object
) -> Drafted:
    return Drafted({"len": training.length_weight * length_loss(encoded, target)}, target)
