"""Training any run from where it last stopped, with a process for each GPU."""

import multiprocessing
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from fairseq import distributed_utils
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.trainer import Trainer

from renewnat.config import plugins
from renewnat.config.models import Device
from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.fairseq_plugin import flags, nat, optimizer, transformer  # noqa: F401 (they register)
from renewnat.fairseq_plugin.loop import Loop, parts
from renewnat.files import write_json
from renewnat.model.devices import (
    avoid_cudnn_attention,
    choose_device,
    computes_bfloat16,
    describe_hardware,
)
from renewnat.model.weights import parent_weights
from renewnat.training.checkpoints import (
    RUN_FILE,
    conclude,
    curve,
    curve_until,
    discard_damaged,
    is_asked_to_finish,
    lock,
    newest_update,
    predecessor,
    take_over,
    tie_to_vocabulary,
)
from renewnat.training.stopping import Stopping


def train(
    run: Run,
    data: Path,
    checkpoints: Path,
    device: Device,
    tokens_per_device: int,
    threads: int,
    output: Path,
    gpus: int = 1,
    save_minutes: float = 30,
    parent: Path | None = None,
    namesakes: Sequence[Path] = (),
    bfloat16: bool = False,
    stop_collapsed: bool = True,
) -> None:
    """Snakemake deletes a failed job's outputs, so `checkpoints` must not be one of them."""
    place, processes = choose_device(device), max(1, gpus)
    bfloat16 = bfloat16 and computes_bfloat16(place)
    hardware = describe_hardware(place, threads)
    if processes > 1:
        hardware += f", processes: {processes}"
    if bfloat16:
        hardware += ", bfloat16"
    stopping = Stopping(run.training, stop_collapsed)
    with lock(checkpoints):
        write_json(checkpoints / RUN_FILE, run.model_dump(mode="json"))
        if not newest_update(checkpoints) and (earlier := predecessor(run, namesakes)):
            take_over(earlier, checkpoints, run.training.updates)
        tie_to_vocabulary(checkpoints, data)
        if not _has_ended(checkpoints, stopping):
            discard_damaged(checkpoints)
            settings = flags.run_flags(run, checkpoints / RUN_FILE, place.type == "cuda")
            settings |= flags.training_flags(run, processes, tokens_per_device)
            machine = max(1, threads // processes), save_minutes, bfloat16, hardware
            job = run, data, checkpoints, parent, settings, stopping, *machine
            if processes == 1:
                _work(0, *job)
            else:
                _spawn(processes, *job)
        if not is_asked_to_finish(checkpoints):
            stopping.refuse_collapsed(curve(checkpoints), run.id)
        conclude(checkpoints, run.training.average_best, output, hardware)


def _has_ended(checkpoints: Path, stopping: Stopping) -> bool:
    done = newest_update(checkpoints)
    if done >= stopping.training.updates or is_asked_to_finish(checkpoints):
        return True
    return stopping.is_over(curve_until(checkpoints, done))


def bare_trainer(data: Path, settings: dict[str, Any]) -> Trainer:
    """For the benchmark, which brings its own batches."""
    cfg = convert_namespace_to_omegaconf(flags.parse(data, settings))
    return Trainer(cfg, *parts(cfg))


def _spawn(processes: int, *job: Any) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"  # all are on one machine
    with TemporaryDirectory() as meeting:
        try:
            torch.multiprocessing.spawn(_work, (*job, f"file://{meeting}/group"), processes)
        except torch.multiprocessing.ProcessRaisedException as error:
            cause = str(error).strip().splitlines()[-1]
            raise RenewNATError(cause.removeprefix("renewnat.errors.RenewNATError: ")) from error


def _work(
    rank: int,
    run: Run,
    data: Path,
    checkpoints: Path,
    parent: Path | None,
    settings: dict[str, Any],
    stopping: Stopping,
    threads: int,
    save_minutes: float,
    bfloat16: bool,
    hardware: str,
    group: str | None = None,
) -> None:
    plugins.load_for_job()  # a spawned process starts without them
    torch.set_num_threads(threads)
    avoid_cudnn_attention()
    # A spawned loader of batches would import fairseq without this package's patch.
    multiprocessing.set_start_method("fork", force=True)
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # states are pickles that the run wrote
    if group:
        settings = settings | {"distributed-init-method": group, "distributed-rank": rank}
    cfg = convert_namespace_to_omegaconf(flags.parse(data, settings))

    def main(cfg: Any) -> None:
        inherited = parent_weights(parent, data) if parent else {}
        loop = Loop(cfg, run.training, checkpoints, inherited, bfloat16)
        loop.run(save_minutes, hardware, stopping.is_over)

    try:
        distributed_utils.distributed_main(rank, main, cfg, {}) if group else main(cfg)
    except torch.OutOfMemoryError as error:
        raise RenewNATError(
            f"The GPU ran out of memory with {settings['max-tokens']:,} tokens. Set "
            "tokens_per_device lower: the run then continues, with the same batch."
        ) from error
