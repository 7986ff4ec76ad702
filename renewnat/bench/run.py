"""`renewnat bench`: the systems take turns, so that a slow spell of the machine hits them all."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen, run
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from tabulate import tabulate
from tqdm import tqdm

from renewnat import layout
from renewnat.bench.race import layouts, quartiles
from renewnat.bench.setup import LENGTH, Setup
from renewnat.calls import command
from renewnat.config.base import choices
from renewnat.config.loading import WORKFLOW, load_config
from renewnat.environments import CUBLAS_LIBRARIES, build_environment
from renewnat.errors import RenewNATError
from renewnat.study.grid import Grid
from renewnat.training.memory import KEEP_MEMORY

TRANSLATING = [
    *("renewnat-native", "renewnat-native-shortlist", "renewnat-native-npd", "base-native"),
    *("renewnat-onnx", "renewnat-onnx-shortlist"),
    *("renewnat-torch", "renewnat-torch-npd", "base-torch"),
    *("ct2-6-6-beam5", "ct2-12-1-greedy", "ct2-12-1-greedy-shortlist"),
    *("fairseq-at-beam5", "fairseq-nat"),
]
TRAINING = ["train-vanilla", "train-fairseq-nat"]
CPU_ONLY = re.compile("native|onnx|shortlist")
TUNED = re.compile("native|onnx|ct2")  # these choose their threads and workers
SIZES = {"paper": ("wmt14.en-de", 32_768), "small": ("multi30k.de-en", 4000)}
TRIES = 3  # of each layout
TURN = 0.5  # seconds: a quick system is timed several times a turn
QUICK = 1.5  # seconds: a call that short is made once more, untimed, at the start of a turn

Row = dict[str, Any]


class Worker(NamedTuple):
    name: str
    threads: int
    workers: int
    process: Any
    log: Path

    def ask(self, batch: int) -> list[float]:
        """The milliseconds of one batch, and the peak memory so far."""
        print(batch, file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            raise RenewNATError(f"{self.name} failed: {self.log.read_text()[-2000:]}")
        return json.loads(answer)


def bench(
    threads: int,
    rounds: int,
    training: bool,
    direction: str,
    words: int,
    device: Literal["cpu", "cuda"] = "cpu",
    only: Sequence[str] = (),
) -> list[Row]:
    """The models have the sizes of this direction's preset."""
    names = _systems(training, device, only)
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

        @cache
        def start(name: str, threads: int, workers: int) -> Worker:
            given = setup.but(threads=threads, workers=workers).model_dump_json()
            process = Popen([sys.executable, "-m", "renewnat.bench.worker", given, name], **pipes)
            return Worker(name, threads, workers, stack.enter_context(process), log)

        def at_its_best(name: str, batch: int) -> Worker:
            if device != "cpu" or not TUNED.search(name):
                return start(name, threads, 1)
            tried = [start(name, t, min(w, batch)) for t, w, *_ in layouts(threads, [batch])]
            return min(tried, key=lambda each: min(each.ask(batch)[0] for _ in range(TRIES)))

        return [
            row
            for batch in ([32] if training else [1, 32])
            for row in _measure([at_its_best(name, batch) for name in names], batch, rounds)
        ]


def _systems(training: bool, device: str, only: Sequence[str]) -> list[str]:
    names = TRAINING if training else TRANSLATING
    names = [name for name in names if device == "cpu" or not CPU_ONLY.search(name)]
    for name in only:
        if name not in names:
            raise RenewNATError(f"There is no system {name!r} here: {choices(name, names)}")
    return [name for name in names if name in only or not only]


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


def _measure(workers: list[Worker], batch: int, rounds: int) -> Iterator[Row]:
    last = {worker: worker.ask(batch)[0] for worker in workers}  # also waits until each has loaded
    found: dict[Worker, list[list[float]]] = {worker: [] for worker in workers}
    for _ in tqdm(range(rounds), desc=f"Batch {batch}", unit=" rounds", disable=None):
        for worker, answers in found.items():
            if last[worker] < 1000 * QUICK:  # the others' turns have left its memory cold
                worker.ask(batch)
            first = len(answers)
            while sum(ms for ms, _ in answers[first:]) < 1000 * TURN:
                answers.append(worker.ask(batch))
            last[worker] = answers[-1][0]
    for worker, answers in found.items():
        low, median, high = (round(ms, 2) for ms in quartiles(ms for ms, _ in answers))
        yield {
            "system": worker.name,
            "batch": batch,
            "median_ms": median,
            "quartiles_ms": [low, high],
            "tokens_per_second": round(1000 * batch * LENGTH / median),
            "peak_mb": round(answers[-1][1]),
            "threads": worker.threads,
            "workers": worker.workers,
        }


def as_table(rows: list[Row]) -> str:
    headers = ["System", "Batch", "Median (ms)", "Quartiles (ms)", "Tokens/s", "Peak memory (MB)"]
    headers += ["Threads", "Workers"]
    cells = [
        [*(row | {"quartiles_ms": "{:.1f} to {:.1f}".format(*row["quartiles_ms"])}).values()]
        for row in rows
    ]
    return tabulate(cells, headers, floatfmt=".1f", colalign=["left", *["right"] * 7])
