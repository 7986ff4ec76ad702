"""What a config would train, at what cost, and why."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tabulate import tabulate

from renewnat.config.runs import Run
from renewnat.files import read_json
from renewnat.study.checkpoints import newest_update, predecessor
from renewnat.study.study import Study


def disk_bytes(run: Run, parameters: int) -> int:
    # In copies of the fp32 weights: the best and the newest, two resumable states with Adam's two
    # moments, the average, and about two for the exported models.
    copies = run.training.average_best + 1 + 2 * 3 + 1 + 2
    return 4 * copies * parameters


def _changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in (name for name in new if name in old):
            yield from _changes(old[name], new[name], name)
    elif old != new:
        yield "other training text" if key.endswith("_id") else f"{key} {old} → {new}"


def state(run: Run, work: Path) -> str:
    done = newest_update(work / f"runs/{run.id}/checkpoints")
    if done:
        return "trained" if done >= run.training.updates else f"resumes at update {done:,}"
    if earlier := predecessor(run, work / "runs"):
        return f"continues a shorter run at update {newest_update(earlier):,}"
    others = [
        f for f in work.glob(f"runs/{run.name}-*/checkpoints/run.json") if run.id not in f.parts
    ]
    if not others:
        return "new"
    latest = read_json(max(others, key=lambda file: file.stat().st_mtime))
    changes = dict.fromkeys(_changes(latest, run.model_dump(mode="json")))
    return f"trains again: {', '.join(changes) or 'revised code'}"


def plan(study: Study, work: Path) -> str:
    rows, tokens, disk = [], [], []
    for run in study.runs.values():
        size = disk_bytes(run, study.parameters(run))
        batch, updates = run.training.batch_tokens, run.training.updates
        rows.append(
            [run.name, f"{updates * batch / 1e6:,.1f}", f"{size / 1e9:,.2f}", state(run, work)]
        )
        if left := max(0, updates - newest_update(work / f"runs/{run.id}/checkpoints")):
            tokens.append(left * batch)
            disk.append(size)
    headers = ["Run", "Tokens (M)", "Disk (GB)", "State"]
    table = tabulate(rows, headers, disable_numparse=True, colalign=["left", "right", "right"])
    return (
        f"{table}\n\n{len(tokens)} of {len(rows)} runs to train: at most {sum(tokens) / 1e6:,.1f} "
        f"million tokens, and about {sum(disk) / 1e9:,.2f} GB besides the corpora."
    )
