"""The cross-entropy of the best ordering of the target, without its unlikely tokens."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from renewnat.model.draft_loss import Draft
from renewnat.model.oaxe.settings import OaxeOptions


def oaxe(draft: Draft, options: OaxeOptions) -> Tensor:
    ordered = best_ordering(draft.log_probabilities, draft.target, draft.counted)
    matched = draft.log_probabilities.gather(2, ordered[..., None])[..., 0]
    kept = draft.counted & (matched.exp() >= options.margin)
    count = draft.counted.sum().clamp(min=1)
    draft.log("kept", kept.sum() / count)
    draft.log("moved", (ordered != draft.target).sum() / count)
    return -(matched * kept).sum() / count


@torch.no_grad()
def best_ordering(log_probabilities: Tensor, target: Tensor, counted: Tensor) -> Tensor:
    """The target with its counted tokens in the likeliest order, by the Hungarian algorithm."""
    tokens = target[:, None, :].expand(-1, target.size(1), -1)
    # An overflow must reach the trainer as a loss that is not finite, not stop the matching.
    scores = log_probabilities.gather(2, tokens).nan_to_num(0, 0, 0).numpy(force=True)
    order = np.tile(np.arange(target.size(1)), (len(target), 1))
    for row, is_counted in enumerate(counted.numpy(force=True)):
        places = np.flatnonzero(is_counted)
        _, columns = linear_sum_assignment(scores[row][np.ix_(places, places)], maximize=True)
        order[row, places] = places[columns]
    return target.gather(1, torch.as_tensor(order, device=target.device))
