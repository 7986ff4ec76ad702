"""Training any run with fairseq's trainer, from where it last stopped."""

import os
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from fairseq import distributed_utils
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq_cli import train as fairseq_train
from filelock import FileLock

from renewnat.config.models import Device
from renewnat.devices import choose_device, describe_hardware
from renewnat.fairseq_plugin import flags, nat, optimizer, transformer  # noqa: F401 (they register)
from renewnat.files import write_json
from renewnat.study.runs import Run, newest_update, state_file
from renewnat.training.checkpoints import BestCheckpoints


def train(
    run: Run,
    data: Path,
    checkpoints: Path,
    device: Device,
    tokens_per_device: int,
    threads: int,
    output: Path,
) -> None:
    """Snakemake deletes a failed job's outputs, so `checkpoints` must not be one of them."""
    torch.set_num_threads(threads)
    rank = int(os.environ.get("RANK", 0))  # set by torchrun
    checkpoints.mkdir(parents=True, exist_ok=True)
    best = BestCheckpoints(checkpoints, run.training.average_best)
    with FileLock(checkpoints / f"rank{rank}.lock"):
        # fairseq takes a step before it checks its budget, so a finished run must not start.
        if newest_update(checkpoints) < run.training.updates:
            _run_fairseq(run, data, best, choose_device(device), tokens_per_device, rank)
        if rank == 0:
            hardware = describe_hardware(choose_device(device), threads)
            write_json(
                output, {"bleu": best.curve(), "averaged": best.best(), "hardware": hardware}
            )


def _run_fairseq(
    run: Run,
    data: Path,
    best: BestCheckpoints,
    device: torch.device,
    tokens_per_device: int,
    rank: int,
) -> None:
    folder = best.folder

    def save_checkpoint(_config: Any, trainer: Any, batches: Any, bleu: float) -> None:
        trainer.consolidate_optimizer()
        if rank != 0:
            return
        update, model = trainer.get_num_updates(), trainer.get_model()
        weights = getattr(model, "network", model).state_dict()
        best.record(update, float(bleu), {name: w.cpu().numpy() for name, w in weights.items()})
        state = state_file(folder, update)
        trainer.save_checkpoint(str(state), {"train_iterator": batches.state_dict()})  # atomic
        for older in set(folder.glob("state-*.pt")) - {state}:
            older.unlink()

    run_file = folder / "run.json"
    write_json(run_file, run.model_dump(mode="json"))
    arguments = flags.parse(
        data,
        (flags.nat_flags(run, run_file) if run.role == "nat" else flags.transformer_flags(run))
        | flags.training_flags(run, int(os.environ.get("WORLD_SIZE", 1)), tokens_per_device)
        | {
            "save-dir": folder,
            "restore-file": state_file(folder, newest_update(folder)),  # absent at first
            "cpu": device.type == "cpu",
            "distributed-backend": "gloo" if device.type == "cpu" else "nccl",
        },
    )
    with (
        patch("fairseq.checkpoint_utils.save_checkpoint", save_checkpoint),
        # The state file is a pickle, and this run wrote it.
        patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1"),
    ):
        distributed_utils.call_main(convert_namespace_to_omegaconf(arguments), fairseq_train.main)
