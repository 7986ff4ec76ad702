"""When a training ends before its budget."""

from typing import NamedTuple

from renewnat.config.models import Training
from renewnat.errors import RenewNATError

Curve = dict[int, float]  # validation BLEU by update

NEAR_ZERO = 0.5
FEWEST_VALIDATIONS, FEWEST_UPDATES = 10, 1000  # near zero, that make a collapse


class Stopping(NamedTuple):
    training: Training
    stop_collapsed: bool = True

    def is_over(self, curve: Curve) -> bool:
        return self.is_out_of_patience(curve) or self.has_collapsed(curve)

    def is_out_of_patience(self, curve: Curve) -> bool:
        """A run that has not begun to learn has not levelled off."""
        if not (curve and self.training.patience):
            return False
        best = max(sorted(curve), key=curve.__getitem__)  # the first of them
        if curve[best] < NEAR_ZERO and self.stop_collapsed:
            return False
        since = [update for update in curve if update > max(best, self.training.warmup)]
        return len(since) >= self.training.patience

    def has_collapsed(self, curve: Curve) -> bool:
        """A run that has spent its budget has nothing left to save."""
        training = self.training
        allowed = max(
            training.updates / 20,
            1.5 * training.warmup,
            FEWEST_VALIDATIONS * training.validate_every,
            FEWEST_UPDATES,
        )
        is_unfinished = max(curve, default=0) < training.updates
        return self.stop_collapsed and is_unfinished and self._updates_near_zero(curve) >= allowed

    def refuse_collapsed(self, curve: Curve, run_id: str) -> None:
        if not self.has_collapsed(curve):
            return
        advice = "Check the text, lower learning_rate, or raise warmup."
        if (best := max(curve.values())) >= NEAR_ZERO:
            advice += f" `renewnat finish {run_id}` keeps its best checkpoints, at {best:.2f}."
        raise RenewNATError(
            f"The run has collapsed: its validation BLEU has been under {NEAR_ZERO} for "
            f"{self._updates_near_zero(curve):,} updates. {advice} To train on as it is, set "
            "stop_collapsed to false."
        )

    def _updates_near_zero(self, curve: Curve) -> int:
        """Up to the last one, and not counting the warm-up."""
        above = [update for update, bleu in curve.items() if bleu >= NEAR_ZERO]
        return max(curve, default=0) - max([self.training.warmup, *above])
