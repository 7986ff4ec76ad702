"""`renewnat bench`: the systems take turns, so that a slow spell of the machine hits them all."""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen, run
from tempfile import TemporaryDirectory
from typing import Any, Literal

from tabulate import tabulate
from tqdm import tqdm

from renewnat.cli.bench.setup import LENGTH, LENGTH_BEAM, Setup, word, zipf
from renewnat.config.base import choices
from renewnat.config.loading import load_config
from renewnat.config.shipped import WORKFLOW
from renewnat.errors import RenewNATError
from renewnat.runtime.machine import CUBLAS_LIBRARIES
from renewnat.stages.evaluate.race import (
    Entrant,
    Layout,
    Timed,
    fastest,
    layouts,
    quartiles,
    take_turns,
)
from renewnat.stages.train.memory import KEEP_MEMORY, peak_bytes
from renewnat.study import layout
from renewnat.study.environments import build_environment
from renewnat.study.grid import Grid
from renewnat.study.jobs.calls import command

TRANSLATING = [
    *("renewnat-native", "renewnat-native-shortlist", "renewnat-native-npd", "base-native"),
    *("renewnat-torch", "renewnat-torch-npd", "base-torch"),
    *("ct2-6-6-beam5", "ct2-12-1-greedy", "ct2-12-1-greedy-shortlist"),
    *("fairseq-at-beam5", "fairseq-nat"),
]
TRAINING = ["train-vanilla", "train-fairseq-nat"]
CPU_ONLY = re.compile("native|shortlist")
TUNED = re.compile("native|ct2")  # these choose their threads and workers
SIZES = {"paper": ("wmt14.en-de", 32_768), "small": ("multi30k.de-en", 4000)}
CALLS = {1: 8, 32: 1}  # in a turn, by batch size

Row = dict[str, Any]


@dataclass(frozen=True)
class Worker:
    """Translates in its own process."""

    name: str
    process: Any
    log: Path

    def __call__(self, lines: list[str]) -> list[str]:
        print(json.dumps(lines), file=self.process.stdin, flush=True)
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
        job = command("cli.bench.models.prepare", log, setup=setup, translating=not training)
        print("Building the models.", file=sys.stderr)
        if run(job, env=environment).returncode:
            raise RenewNATError(f"The models could not be built: {log.read_text()[-2000:]}")
        pipes: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "text": True, "env": environment}
        pipes["stderr"] = stack.enter_context(log.open("w"))

        @cache
        def start(name: str, threads: int, workers: int) -> Worker:
            given = setup.but(threads=threads, workers=workers).model_dump_json()
            process = Popen(
                [sys.executable, "-m", "renewnat.cli.bench.worker", given, name], **pipes
            )
            return Worker(name, stack.enter_context(process), log)

        def at_its_best(name: str, batch: int, lines: list[str]) -> Entrant:
            tried = [Layout(threads, batch=batch)]
            if device == "cpu" and TUNED.search(name):
                tried = [each for each in layouts(threads, [batch]) if each.workers <= batch]
            entrants = [Entrant(start(name, each.threads, each.workers), each) for each in tried]
            for entrant in entrants:
                entrant(lines[:batch])  # waits until it has loaded
            return fastest(entrants, lines) if len(entrants) > 1 else entrants[0]

        rows: list[Row] = []
        for batch in [32] if training else [1, 32]:
            sentences = zipf(words, (batch * CALLS[batch], LENGTH))
            lines = [" ".join(map(word, sentence)) for sentence in sentences]
            entrants = [at_its_best(name, batch, lines) for name in names]
            turns = tqdm([lines] * rounds, desc=f"Batch {batch}", unit=" rounds", disable=None)
            results = take_turns(entrants, turns)
            for name, entrant, timed in zip(names, entrants, results, strict=True):
                # A random network writes words in place of its <s> and </s> too.
                is_ours = name.startswith(("renewnat", "base"))
                length = LENGTH + is_ours * setup.nat.architecture(words).form.ends
                assert training or _are_translations(timed.outputs, lines, length), entrant
                rows.append(_row(entrant, timed))
        return rows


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
    direction = grid.texts.direction(name)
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


def _are_translations(outputs: list[str], lines: list[str], expected: int) -> bool:
    """So the model has run, and has written as much as every other."""
    lengths = {len(output.split()) for output in outputs}
    is_as_long = all(abs(length - expected) <= LENGTH_BEAM // 2 for length in lengths)
    return is_as_long and outputs[: len(lines)] != lines


def _row(entrant: Entrant, timed: Timed) -> Row:
    worker, batch = entrant.translate, entrant.layout.batch
    assert isinstance(worker, Worker)
    low, median, high = quartiles(1000 * seconds / CALLS[batch] for seconds in timed.seconds)
    return {
        "system": worker.name,
        "batch": batch,
        "median_ms": round(median, 2),
        "quartiles_ms": [round(low, 2), round(high, 2)],
        "tokens_per_second": round(1000 * batch * LENGTH / median),
        "peak_mb": round(peak_bytes(worker.process.pid) / 2**20),
        "threads": entrant.layout.threads,
        "workers": entrant.layout.workers,
    }


def as_table(rows: list[Row]) -> str:
    headers = ["System", "Batch", "Median (ms)", "Quartiles (ms)", "Tokens/s", "Peak memory (MB)"]
    headers += ["Threads", "Workers"]
    cells = [
        [*(row | {"quartiles_ms": "{:.1f} to {:.1f}".format(*row["quartiles_ms"])}).values()]
        for row in rows
    ]
    return tabulate(cells, headers, floatfmt=".1f", colalign=["left", *["right"] * 7])
