"""fairseq's Trainer, with an update's numbers on the host.

The host waits for the GPU whenever it reads a number there, and the GPU then waits for the host.
fairseq reads each number many times. Here they are fetched once, and together.
"""

import math
from typing import Any

import torch
from fairseq.trainer import Trainer
from torch import Tensor, distributed

from renewnat.errors import RenewNATError

Log = dict[Any, Any]


def on_host(logs: list[Log]) -> list[Log]:
    """With a Python number in place of each tensor."""
    logs = [dict(log) for log in logs]
    places = [(log, key) for log in logs for key in log if torch.is_tensor(log[key])]
    if places:
        numbers = torch.stack([log[key] for log, key in places]).tolist()
        for (log, key), number in zip(places, numbers, strict=True):
            log[key] = number
    return logs


class HostTrainer(Trainer):
    def _aggregate_logging_outputs(
        self, logs: list[Log], *numbers: Any, ignore: bool = False
    ) -> tuple[list[Log], list[float]]:
        """The sums over all processes."""
        logs, sums = super()._aggregate_logging_outputs(logs, *numbers, ignore=ignore)
        *logs, by_position = on_host([*logs, dict(enumerate(sums))])
        return logs, list(by_position.values())

    def _reduce_and_log_stats(self, logs: list[Log], *more: Any) -> Log:
        return super()._reduce_and_log_stats(on_host(logs), *more)

    def _check_grad_norms(self, own: Tensor) -> None:
        """All processes have the same gradient. fairseq would call a NaN in all a difference."""
        if self.data_parallel_world_size == 1:
            return
        by_rank = torch.zeros(self.data_parallel_world_size, device=self.device)
        by_rank[self.data_parallel_rank].fill_(float(own))
        distributed.all_reduce(by_rank)
        norms = by_rank.tolist()
        if not all(map(math.isfinite, norms)):
            raise FloatingPointError("The gradient is not finite.")
        if max(norms) - min(norms) > 1e-6 * (min(norms) + 1e-6):
            raise RenewNATError(
                f"The GPUs disagree on the norm of the same gradient: {norms}. That is a fault of "
                "the machine, not of the settings. Use GPUs of one kind, or another node."
            )

    def save_checkpoint(self, *_: Any) -> None:
        """fairseq would leave a crash.pt of gigabytes after each failure."""
