"""How the trainings and distillations in work/ stand."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from filelock import Timeout
from tabulate import tabulate

from renewnat import layout
from renewnat.errors import last_error
from renewnat.files import read_json
from renewnat.training.checkpoints import PROGRESS_FILE, RUN_FILE, curve, lock, newest_update

HEADERS = ["Run", "State", "Updates", "Tokens/s", "Valid BLEU", "Time left"]


def _running(checkpoints: Path) -> bool:
    try:
        with lock(checkpoints).acquire(timeout=0):
            return False
    except Timeout:
        return True


def updates_done(run: layout.RunFiles, updates: int) -> int:
    """A finished run stays finished without its checkpoints."""
    is_finished = run.trained.exists() and run.average.exists()
    return updates if is_finished else newest_update(run.checkpoints)


def row(run: layout.RunFiles, failed: bool = False) -> list[str]:
    checkpoints = run.checkpoints
    bleus = read_json(run.trained)["bleu"] if run.trained.exists() else curve(checkpoints)
    settings = checkpoints / RUN_FILE
    updates = (
        read_json(settings)["training"]["updates"] if settings.exists() else max(map(int, bleus))
    )
    file, done = checkpoints / PROGRESS_FILE, updates_done(run, updates)
    progress = read_json(file) if file.exists() else None
    state = "finished" if done >= updates else "failed" if failed else "stopped"
    if run.is_put_aside:
        state = "put aside"
    elif done < updates and _running(checkpoints):
        state, done = "running", max(done, progress["update"] if progress else 0)
    scores, speed, left = [*bleus.values()], "-", "-"
    if progress:
        speed = f"{progress['tokens_per_second']:,.0f}"
        minutes = round((updates - done) * progress["seconds_per_update"] / 60)
        left = f"{minutes // 60} h {minutes % 60:02} min" if done < updates else "-"
    bleu = f"{scores[-1]:.2f}" if scores else "-"
    return [run.id, state, f"{done:,} / {updates:,}", speed, bleu, left]


def table(rows: list[list[str]]) -> str:
    return tabulate(rows, HEADERS, disable_numparse=True, colalign=["left"] * 2 + ["right"] * 4)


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
