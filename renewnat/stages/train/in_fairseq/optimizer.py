"""torch's fused AdamW, and Muon. fairseq's own Adam loops over the parameters in Python."""

from ast import literal_eval
from collections.abc import Iterable
from typing import Any

import torch
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.adam import FairseqAdamConfig

from renewnat.stages.train.adam import FairseqAdam
from renewnat.stages.train.in_fairseq import gradients
from renewnat.stages.train.muon import Muon


@register_optimizer("fused_adamw", dataclass=FairseqAdamConfig)
class FusedAdamW(FairseqOptimizer):
    supports_flat_params = True  # mixed precision keeps its fp32 weights in one tensor
    kind: Any = torch.optim.AdamW

    def __init__(self, cfg: FairseqAdamConfig, parameters: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        self._optimizer = self.kind(parameters, fused=True, **self.optimizer_config)

    @property
    def optimizer_config(self) -> dict[str, Any]:
        return {
            "lr": self.cfg.lr[0],
            "betas": literal_eval(self.cfg.adam_betas),
            "eps": self.cfg.adam_eps,
            "weight_decay": self.cfg.weight_decay,
        }

    def all_reduce_grads(self, module: torch.nn.Module) -> None:
        if torch.distributed.is_initialized():
            trained = [weight for weight in module.parameters() if weight.requires_grad]
            gradients.average_over_processes(gradients.of_every(trained))

    def multiply_grads(self, factor: torch.Tensor | float) -> None:
        torch._foreach_mul_(gradients.existing(self.params), float(factor))

    def clip_grad_norm(self, max_norm: float, aggregate_norm_fn: None = None) -> torch.Tensor:
        """The norm goes to the host, as fairseq reads it many times."""
        return gradients.clip(gradients.existing(self.params), max_norm).cpu()


@register_optimizer("fused_fairseq_adam", dataclass=FairseqAdamConfig)
class FusedFairseqAdam(FusedAdamW):
    kind = FairseqAdam


@register_optimizer("muon", dataclass=FairseqAdamConfig)
class FairseqMuon(FusedAdamW):
    supports_flat_params = False

    def __init__(self, cfg: FairseqAdamConfig, parameters: Iterable[torch.Tensor]) -> None:
        FairseqOptimizer.__init__(self, cfg)
        matrices, others = list[torch.Tensor](), list[torch.Tensor]()
        for each in parameters:
            (matrices if is_matrix(each) else others).append(each)
        self._optimizer = Muon(matrices, others, **self.optimizer_config)


def is_matrix(weight: torch.Tensor) -> bool:
    return weight.ndim == 2 and min(weight.shape) > 1 and not hasattr(weight, "param_group")


def mark_tables(model: torch.nn.Module) -> torch.nn.Module:
    """Muon leaves embeddings to AdamW. Mixed precision copies this mark to its fp32 weights."""
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.weight.param_group = "tables"  # type: ignore[attr-defined]
    return model
