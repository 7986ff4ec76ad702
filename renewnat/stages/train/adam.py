"""fairseq's Adam, which the authors train with, on torch's fused kernel."""

import torch


class FairseqAdam(torch.optim.AdamW):
    """It adds epsilon before the bias correction, so its first steps are smaller than AdamW's.

    That equals AdamW with epsilon / √(1 - beta2^t).
    """

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            group["steps"] = group.get("steps", 0) + 1  # torch's own count lies on the GPU
            correction = 1 - group["betas"][1] ** group["steps"]
            group["eps"] = self.defaults["eps"] / correction**0.5
        super().step()
