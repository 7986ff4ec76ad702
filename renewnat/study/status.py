"""How the trainings and distillations in work/ stand."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import Timeout
from tabulate import tabulate

from renewnat.config.old_formats import upgraded_training
from renewnat.errors import last_error
from renewnat.files import read_json
from renewnat.stages.train.checkpoints import (
    PROGRESS_FILE,
    RUN_FILE,
    curve,
    lock,
    newest_update,
    output_curves,
)
from renewnat.study import layout

HEADERS = [
    "Run",
    "State",
    "Updates",
    "Tokens/s",
    "Valid BLEU",
    "Right length",
    "Repeats",
    "Time left",
]


def _running(checkpoints: Path) -> bool:
    try:
        with lock(checkpoints).acquire(timeout=0):
            return False
    except Timeout:
        return True


def is_finished(run: layout.RunFiles) -> bool:
    """A finished run stays so without its checkpoints, if it has their average."""
    return run.trained.exists() and (run.average.exists() or newest_update(run.checkpoints) > 0)


def updates_done(run: layout.RunFiles) -> int:
    if not is_finished(run):
        return newest_update(run.checkpoints)
    return upgraded_training(read_json(run.trained))["updates"]


def _state(run: layout.RunFiles, done: int, budget: int, failed: bool) -> str:
    if run.is_put_aside:
        return "put aside"
    if done >= budget:
        return "finished"
    if is_finished(run):
        return "finished early"
    if _running(run.checkpoints):
        return "running"
    return "failed" if failed else "stopped"


def row(run: layout.RunFiles, failed: bool = False) -> list[str]:
    checkpoints, done = run.checkpoints, updates_done(run)
    bleus = read_json(run.trained)["bleu"] if run.trained.exists() else curve(checkpoints)
    settings, file = checkpoints / RUN_FILE, checkpoints / PROGRESS_FILE
    budget = read_json(settings)["training"]["updates"] if settings.exists() else done
    state, speed, left = _state(run, done, budget, failed), "-", "-"
    if file.exists():
        progress = read_json(file)
        speed = f"{progress['tokens_per_second']:,.0f}"
        if state == "running":
            done = max(done, progress["update"])
        if done < budget and not is_finished(run):
            minutes = round((budget - done) * progress["seconds_per_update"] / 60)
            left = f"{minutes // 60} h {minutes % 60:02} min"
    return [run.id, state, f"{done:,} / {budget:,}", speed, *_last_scores(run, bleus), left]


def _last_scores(run: layout.RunFiles, bleus: dict[Any, float]) -> list[str]:
    """A fixed alpha may suit a RenewNAT run badly, so its draft's score stands beside that."""
    outputs = read_json(run.trained).get("outputs") if run.trained.exists() else None
    outputs = outputs or output_curves(run.checkpoints)
    last = [*outputs.values()][-1] if outputs else {}
    if "draft" in last and "renewed" in last:
        cells = [f"draft {last['draft']:.2f}, renewed {last['renewed']:.2f}"]
    else:
        cells = [f"{[*bleus.values()][-1]:.2f}" if bleus else "-"]
    for name in ("length_accuracy", "repetition"):
        cells.append(f"{last[name]:.1f}%" if name in last else "-")
    return cells


def table(rows: list[list[str]]) -> str:
    return tabulate(rows, HEADERS, disable_numparse=True, colalign=["left"] * 2 + ["right"] * 6)


def _distillations() -> Iterator[str]:
    for dataset in layout.datasets():
        done = Counter(file.stem.partition("-of-")[2] for file in dataset.finished_shards())
        for total, count in done.items():
            if not (dataset.text.exists() or dataset.pieces.exists()):
                yield f"{dataset.folder.name}: {count} of {total} shards are distilled."


def status() -> str:
    rows, failures = [], []
    for run in layout.runs():
        log = layout.log("train", run.id)
        cause = last_error(log)
        rows.append(row(run, bool(cause)))
        if rows[-1][1] == "failed":
            failures.append(f"{rows[-1][0]}: {cause} (log: {log})")
    trainings = table(rows) if rows else f"No training has started in {layout.WORK}/."
    return "\n".join([trainings, *_distillations(), *failures])
