"""How the trainings and distillations in work/ stand."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from filelock import Timeout
from tabulate import tabulate

from renewnat.files import read_json
from renewnat.job import last_error
from renewnat.study.checkpoints import PROGRESS_FILE, RUN_FILE, curve, lock, newest_update

HEADERS = ["Run", "State", "Updates", "Tokens/s", "Valid BLEU", "Time left"]


def _running(checkpoints: Path) -> bool:
    try:
        with lock(checkpoints).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _row(checkpoints: Path, failed: bool) -> list[str]:
    updates = read_json(checkpoints / RUN_FILE)["training"]["updates"]
    file, done = checkpoints / PROGRESS_FILE, newest_update(checkpoints)
    progress = read_json(file) if file.exists() else None
    state = "finished" if done >= updates else "failed" if failed else "stopped"
    if done < updates and _running(checkpoints):
        state, done = "running", max(done, progress["update"] if progress else 0)
    scores, speed, left = [*curve(checkpoints).values()], "-", "-"
    if progress:
        speed = f"{progress['tokens_per_second']:,.0f}"
        minutes = round((updates - done) * progress["seconds_per_update"] / 60)
        left = f"{minutes // 60} h {minutes % 60:02} min" if done < updates else "-"
    bleu = f"{scores[-1]:.2f}" if scores else "-"
    return [checkpoints.parent.name, state, f"{done:,} / {updates:,}", speed, bleu, left]


def _distillations(work: Path) -> Iterator[str]:
    shards = sorted(work.glob("datasets/*/shards/*-of-*.tsv"))
    done = Counter((file.parents[1], file.stem.partition("-of-")[2]) for file in shards)
    for (dataset, total), count in done.items():
        if not (dataset / "pieces").exists():
            yield f"{dataset.name}: {count} of {total} shards are distilled."


def status(work: Path) -> str:
    rows, failures = [], []
    for file in sorted(work.glob(f"runs/*/checkpoints/{RUN_FILE}")):
        log = work / f"logs/train/{file.parents[1].name}.log"
        cause = last_error(log)
        rows.append(_row(file.parent, bool(cause)))
        if rows[-1][1] == "failed":
            failures.append(f"{rows[-1][0]}: {cause} (log: {log})")
    if not rows:
        return f"No training has started in {work}/."
    align = ["left", "left", *["right"] * 4]
    table = tabulate(rows, HEADERS, disable_numparse=True, colalign=align)
    return "\n".join([table, *_distillations(work), *failures])
