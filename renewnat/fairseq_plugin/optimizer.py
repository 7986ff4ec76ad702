"""torch's fused AdamW. fairseq's own Adam loops over the parameters in Python."""

from ast import literal_eval
from collections.abc import Iterable
from typing import Any

import torch
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.adam import FairseqAdamConfig


@register_optimizer("fused_adamw", dataclass=FairseqAdamConfig)
class FusedAdamW(FairseqOptimizer):
    supports_flat_params = True  # mixed precision keeps its fp32 weights in one tensor

    def __init__(self, cfg: FairseqAdamConfig, parameters: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        self._optimizer = torch.optim.AdamW(parameters, fused=True, **self.optimizer_config)

    @property
    def optimizer_config(self) -> dict[str, Any]:
        return {
            "lr": self.cfg.lr[0],
            "betas": literal_eval(self.cfg.adam_betas),
            "eps": self.cfg.adam_eps,
            "weight_decay": self.cfg.weight_decay,
        }
