"""How long a study's trainings take: on GPUs, or on this machine's cores."""

from contextlib import nullcontext
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

import torch

from renewnat.config.runs import Run
from renewnat.files import read_json
from renewnat.model.devices import computes_bfloat16, in_bfloat16
from renewnat.stages.train.checkpoints import PROGRESS_FILE
from renewnat.stages.train.rehearsed import Rehearsed
from renewnat.study import layout
from renewnat.study.cluster.arithmetic import LEARNING, LENGTH, operations_a_token
from renewnat.study.cluster.needs import guessed_seconds, useful_gpus
from renewnat.study.cluster.site import MAX_THREADS
from renewnat.study.study import Study

OVERHEAD = 1.5  # the loss, the optimizer and validation, beside the layers
CPU, CUDA = torch.device("cpu"), torch.device("cuda")


class Cost(NamedTuple):
    hours: float  # of one GPU or one core
    units: int  # the GPUs or cores that share them
    is_measured: bool = False  # on this very training, or its rehearsal

    @property
    def on_the_clock(self) -> float:
        return self.hours / self.units


def on_gpus(study: Study, run: Run, updates: int, is_here: bool) -> Cost:
    """Unless it is measured, this machine's GPU is tried, and a cluster's is guessed."""
    gpus, rehearsed = useful_gpus(run, study.config), _rehearsed(run)
    progress = _progress(run)
    if progress and (ran_on := progress.get("gpus", gpus)):
        return Cost(updates * progress["seconds_per_update"] * ran_on / 3600, gpus, True)
    if rehearsed and rehearsed.gpus:
        return Cost(updates * rehearsed.seconds_per_update * rehearsed.gpus / 3600, gpus, True)
    if is_here:
        return Cost(updates * _tried_seconds(study, run, CUDA) / 3600, gpus)
    return guessed_on_gpus(study, run, updates)


def guessed_on_gpus(study: Study, run: Run, updates: int) -> Cost:
    gpus = useful_gpus(run, study.config)
    seconds = guessed_seconds(run, study.vocabulary_size(run), gpus)
    return Cost(updates * seconds * gpus / 3600, gpus)


def on_cores(study: Study, run: Run, updates: int, cores: int) -> Cost:
    cores, rehearsed = min(cores, MAX_THREADS), _rehearsed(run)
    progress = _progress(run)
    if progress and not progress.get("gpus"):
        seconds = progress["seconds_per_update"] * progress.get("threads", 1)
        return Cost(updates * seconds / 3600, cores, True)
    if rehearsed and not rehearsed.gpus:
        return Cost(updates * rehearsed.seconds_per_update * rehearsed.threads / 3600, cores, True)
    return Cost(updates * _tried_seconds(study, run, CPU) / 3600, cores)


def hours_on_the_clock(study: Study, costs: dict[str, Cost], units: int | None) -> float:
    """At best: all GPUs or cores are busy, or else the longest chain of runs sets the pace."""
    ends: dict[str, float] = {}
    for run in study.runs.values():  # a run comes after all that it rests on
        start = max((ends.get(each.id, 0) for each in study.earlier_runs(run)), default=0)
        ends[run.id] = start + (costs[run.id].on_the_clock if run.id in costs else 0)
    all_busy = sum(cost.hours for cost in costs.values()) / units if units else 0
    return max([all_busy, *ends.values()])


def _progress(run: Run) -> dict[str, Any] | None:
    file = layout.RunFiles(run.id).checkpoints / PROGRESS_FILE
    return read_json(file) if file.exists() else None


def _rehearsed(run: Run) -> Rehearsed | None:
    file = layout.rehearsed(run.shape)
    return Rehearsed(**read_json(file)) if file.exists() else None


def _tried_seconds(study: Study, run: Run, device: torch.device) -> float:
    """Of an update on one core or one GPU, from a few steps of one layer of its size."""
    network = run.network
    shape = network.width, network.heads, network.feed_forward
    speed = LEARNING * _weights_a_second(*shape, device, study.config.bfloat16)
    a_token = operations_a_token(run, study.vocabulary_size(run), device.type == "cuda")
    return OVERHEAD * run.training.batch_tokens * a_token / speed


@cache
def _weights_a_second(
    width: int, heads: int, feed_forward: int, device: torch.device, bfloat16: bool
) -> float:
    """Weights times tokens, forwards and backwards."""
    torch.set_num_threads(1)
    on_gpu = device.type == "cuda"
    is_mixed = bfloat16 and computes_bfloat16(device)
    kind = torch.float16 if on_gpu and not is_mixed else torch.float32
    layer = torch.nn.TransformerEncoderLayer(width, heads, feed_forward, 0, batch_first=True)
    layer = layer.to(device, kind)
    states = torch.randn(400 if on_gpu else 32, LENGTH, width, device=device, dtype=kind)

    def step() -> float:
        start = perf_counter()
        with in_bfloat16(device) if is_mixed else nullcontext():
            layer(states).sum().backward()
        states.sum().item()  # waits for a GPU
        return perf_counter() - start

    weights = sum(each.numel() for each in layer.parameters())
    return weights * len(states) * LENGTH / min(step() for _ in range(4))
