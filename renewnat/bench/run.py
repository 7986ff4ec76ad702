"""`renewnat bench`: the systems take turns, so that a slow spell of the machine hits them all."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, Popen, run
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
from tabulate import tabulate
from tqdm import tqdm

from renewnat.bench.setup import LENGTH, Setup
from renewnat.config.loading import WORKFLOW, load_config
from renewnat.environments import CUBLAS_LIBRARIES, build_environment
from renewnat.errors import RenewNATError
from renewnat.study import layout
from renewnat.study.calls import command
from renewnat.study.grid import Grid
from renewnat.training.memory import KEEP_MEMORY

TRANSLATING = [
    *("renewnat-onnx", "renewnat-onnx-shortlist", "renewnat-onnx-npd", "base-onnx"),
    *("renewnat-torch", "renewnat-torch-npd", "base-torch"),
    *("ct2-6-6-beam5", "ct2-12-1-greedy", "ct2-12-1-greedy-shortlist"),
    *("fairseq-at-beam5", "fairseq-nat"),
]
TRAINING = ["train-vanilla", "train-fairseq-nat"]
CPU_ONLY = re.compile("onnx|shortlist")
SIZES = {"paper": ("wmt14.en-de", 32_768), "small": ("multi30k.de-en", 4000)}
TURN = 0.5  # seconds: a quick system is timed several times a turn
QUICK = 1.5  # seconds: a call that short is made once more, untimed, at the start of a turn

Row = dict[str, Any]


def bench(
    threads: int,
    rounds: int,
    training: bool,
    direction: str,
    words: int,
    device: Literal["cpu", "cuda"] = "cpu",
) -> list[Row]:
    """The models have the sizes of this direction's preset."""
    packages = build_environment(WORKFLOW / "envs/fairseq.txt", layout.ENVIRONMENTS)
    environment = os.environ | {"PYTHONPATH": str(packages), "OMP_NUM_THREADS": str(threads)}
    environment |= KEEP_MEMORY if training else {}
    if device == "cuda":
        environment |= _for_gpu(training)
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        setup, log = _setup(direction, words, threads, device, Path(scratch)), Path(scratch, "log")
        job = command("bench.models.prepare", log, setup=setup, translating=not training)
        print("Building the models.", file=sys.stderr)
        if run(job, env=environment).returncode:
            raise RenewNATError(f"The models could not be built: {log.read_text()[-2000:]}")
        pipes: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "text": True, "env": environment}
        pipes["stderr"] = stack.enter_context(log.open("w"))
        start = [sys.executable, "-m", "renewnat.bench.worker", setup.model_dump_json()]
        names = TRAINING if training else TRANSLATING
        names = [name for name in names if device == "cpu" or not CPU_ONLY.search(name)]
        workers = {name: stack.enter_context(Popen([*start, name], **pipes)) for name in names}
        batches = [32] if training else [1, 32]
        return [row for batch in batches for row in _measure(workers, batch, rounds, log)]


def _for_gpu(training: bool) -> dict[str, str]:
    from renewnat.model.devices import choose_device

    if training:
        raise RenewNATError("Training is timed only on the CPU. Leave out --device.")
    choose_device("cuda")  # refuses if there is none
    cublas = build_environment(WORKFLOW / "envs/cublas.txt", layout.ENVIRONMENTS) / CUBLAS_LIBRARIES
    paths = filter(None, (os.environ.get("LD_LIBRARY_PATH"), str(cublas)))
    return {"LD_LIBRARY_PATH": os.pathsep.join(paths)}


def _setup(
    name: str, words: int, threads: int, device: Literal["cpu", "cuda"], folder: Path
) -> Setup:
    grid = Grid(load_config([], []))
    direction = grid.direction(name)
    direction = direction.but(text=direction.text.but(subwords="sentencepiece", moses=None))
    return Setup(
        nat=grid.nat(direction, "vanilla")[0],
        base=grid.nat(direction, "vanilla", k=0)[0],
        transformer=grid.baseline(direction)[0],
        vocabulary_size=words,
        threads=threads,
        device=device,
        folder=folder,
    )


def _measure(workers: dict[str, Any], batch: int, rounds: int, log: Path) -> Iterator[Row]:
    def ask(name: str) -> list[float]:
        print(batch, file=workers[name].stdin, flush=True)
        if not (answer := workers[name].stdout.readline()):
            raise RenewNATError(f"{name} failed: {log.read_text()[-2000:]}")
        return json.loads(answer)

    last = {name: ask(name)[0] for name in workers}  # also waits until each has loaded
    found: dict[str, list[list[float]]] = {name: [] for name in workers}
    for _ in tqdm(range(rounds), desc=f"Batch {batch}", unit=" rounds", disable=None):
        for name, answers in found.items():
            if last[name] < 1000 * QUICK:  # the others' turns have left its memory cold
                ask(name)
            first = len(answers)
            while sum(ms for ms, _ in answers[first:]) < 1000 * TURN:
                answers.append(ask(name))
            last[name] = answers[-1][0]
    for name, answers in found.items():
        low, median, high = np.percentile([ms for ms, _ in answers], [25, 50, 75]).round(2).tolist()
        yield {
            "system": name,
            "batch": batch,
            "median_ms": median,
            "quartiles_ms": [low, high],
            "tokens_per_second": round(1000 * batch * LENGTH / median),
            "peak_mb": round(answers[-1][1]),
        }


def as_table(rows: list[Row]) -> str:
    headers = ["System", "Batch", "Median (ms)", "Quartiles (ms)", "Tokens/s", "Peak memory (MB)"]
    cells = [
        [*(row | {"quartiles_ms": "{:.1f} to {:.1f}".format(*row["quartiles_ms"])}).values()]
        for row in rows
    ]
    return tabulate(cells, headers, floatfmt=".1f", colalign=["left", *["right"] * 5])
