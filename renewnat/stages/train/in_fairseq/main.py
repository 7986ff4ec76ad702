"""Training any run from where it last stopped, with a process for each GPU."""

import multiprocessing
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from fairseq import distributed_utils
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.trainer import Trainer

from renewnat.config import plugins
from renewnat.config.models import Device
from renewnat.config.runs import Run
from renewnat.errors import RenewNATError, cause_of
from renewnat.files import write_json
from renewnat.model.devices import (
    avoid_cudnn_attention,
    choose_device,
    computes_bfloat16,
    describe_hardware,
)
from renewnat.model.weights import parent_weights
from renewnat.stages.train.checkpoints import (
    RUN_FILE,
    conclude,
    continue_from,
    curve,
    curve_until,
    discard_damaged,
    is_asked_to_finish,
    lock,
    newest_update,
    predecessor,
    record_software,
    tie_to_vocabulary,
)
from renewnat.stages.train.divergence import Attempt, DivergedError
from renewnat.stages.train.in_fairseq import flags, nat, optimizer, transformer  # noqa: F401 (they register)
from renewnat.stages.train.in_fairseq.loop import Loop, parts
from renewnat.stages.train.progress import Hardware
from renewnat.stages.train.rehearsed import Rehearsed
from renewnat.stages.train.speed import Meter
from renewnat.stages.train.stopping import Stopping


class Job(NamedTuple):
    """What each process of a training is told."""

    run: Run
    data: Path
    checkpoints: Path
    parent: Path | None
    flags: dict[str, Any]
    stopping: Stopping
    attempt: Attempt
    hardware: Hardware
    processes: int
    bfloat16: bool
    save_minutes: float
    rehearsed: Path | None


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
    rehearsed: Path | None = None,
) -> None:
    """Snakemake deletes a failed job's outputs, so `checkpoints` must not be one of them.

    A rehearsal leaves its measures in `rehearsed`.
    """
    place, processes = choose_device(device), max(1, gpus)
    bfloat16 = bfloat16 and computes_bfloat16(place)
    hardware = _hardware(place, threads, processes, bfloat16)
    settings = flags.run_flags(run, checkpoints / RUN_FILE, place.type == "cuda", bfloat16)
    settings |= flags.training_flags(run, processes, tokens_per_device)
    job = Job(
        run=run,
        data=data,
        checkpoints=checkpoints,
        parent=parent,
        flags=settings,
        stopping=Stopping(run.training, stop_collapsed),
        attempt=Attempt(
            run_id=run.id,
            checkpoints=checkpoints,
            machine=f"{hardware.name}, tokens: {settings['max-tokens']}",
            could_use_bfloat16=settings["fp16"] and computes_bfloat16(place),
        ),
        hardware=hardware,
        processes=processes,
        bfloat16=bfloat16,
        save_minutes=save_minutes,
        rehearsed=rehearsed,
    )
    with lock(checkpoints):
        write_json(checkpoints / RUN_FILE, run.model_dump(mode="json"))
        if not newest_update(checkpoints) and (earlier := predecessor(run, namesakes)):
            continue_from(earlier, checkpoints, run.training.updates)
        tie_to_vocabulary(checkpoints, data)
        if not _has_ended(checkpoints, job.stopping):
            discard_damaged(checkpoints)
            job.attempt.refuse_if_diverged()
            record_software(checkpoints)
            if processes == 1:
                _work(0, job)
            else:
                _spawn(job)
        if not is_asked_to_finish(checkpoints):
            job.stopping.refuse_collapsed(curve(checkpoints), run.id)
        conclude(checkpoints, run.training.average_best, output, hardware.name)


def _hardware(place: torch.device, threads: int, processes: int, bfloat16: bool) -> Hardware:
    name = describe_hardware(place, threads)
    if processes > 1:
        name += f", processes: {processes}"
    if bfloat16:
        name += ", bfloat16"
    return Hardware(name, processes if place.type == "cuda" else 0, threads)


def _has_ended(checkpoints: Path, stopping: Stopping) -> bool:
    done = newest_update(checkpoints)
    if done >= stopping.training.updates or is_asked_to_finish(checkpoints):
        return True
    return stopping.is_over(curve_until(checkpoints, done))


def bare_trainer(data: Path, settings: dict[str, Any]) -> Trainer:
    """For the benchmark, which brings its own batches."""
    cfg = convert_namespace_to_omegaconf(flags.parse(data, settings))
    return Trainer(cfg, *parts(cfg))


def _spawn(job: Job) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"  # all are on one machine
    with TemporaryDirectory() as meeting:
        try:
            group = f"file://{meeting}/group"
            torch.multiprocessing.spawn(_work_in_group, (job, group), job.processes)
        except torch.multiprocessing.ProcessRaisedException as error:
            cause = str(error).strip().splitlines()[-1]
            raise RenewNATError(cause.removeprefix("renewnat.errors.RenewNATError: ")) from error


def _work_in_group(rank: int, job: Job, group: str) -> None:
    """Only the text of a traceback reaches the parent, so its last line must hold all the cause."""
    try:
        _work(rank, job, group)
    except Exception as error:
        raise RenewNATError(" ".join(cause_of(error).splitlines())) from error


def _work(rank: int, job: Job, group: str | None = None) -> None:
    plugins.load_for_job()  # a spawned process starts without them
    torch.set_num_threads(max(1, job.hardware.threads // job.processes))
    avoid_cudnn_attention()
    # A spawned loader of batches would import fairseq without this package's patch.
    multiprocessing.set_start_method("fork", force=True)
    settings = job.flags
    if group:
        settings = settings | {"distributed-init-method": group, "distributed-rank": rank}
    cfg = convert_namespace_to_omegaconf(flags.parse(job.data, settings))

    def main(cfg: Any) -> None:
        inherited = parent_weights(job.parent, job.data) if job.parent else {}
        loop = Loop(cfg, job.run.training, job.checkpoints, inherited, job.bfloat16)
        loop.run(job.save_minutes, job.hardware, job.stopping.is_over)
        if job.rehearsed and rank == 0:
            write_json(job.rehearsed, _measures(job, loop.meter).model_dump())

    try:
        if group:
            distributed_utils.distributed_main(rank, main, cfg, {})
        else:
            main(cfg)
    except DivergedError as error:
        job.attempt.note(error.update)
        job.attempt.refuse_if_diverged()
    except torch.OutOfMemoryError as error:
        raise RenewNATError(
            f"The GPU ran out of memory with {settings['max-tokens']:,} tokens. Set "
            "tokens_per_device lower: the run then continues, with the same batch."
        ) from error


def _measures(job: Job, meter: Meter) -> Rehearsed:
    return Rehearsed(
        hardware=job.hardware.name,
        gpus=job.hardware.gpus,
        threads=job.hardware.threads,
        seconds_per_update=meter.seconds_for(job.run.training.batch_tokens // job.processes),
        memory=meter.memory(job.hardware.threads),
    )
