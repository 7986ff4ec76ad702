"""What a config would train, at what cost, and why."""

from collections.abc import Iterator
from typing import Any

from tabulate import tabulate

from renewnat.config.runs import Run
from renewnat.files import read_json
from renewnat.study import layout
from renewnat.study.status import updates_done
from renewnat.study.study import Study
from renewnat.training.checkpoints import RUN_FILE, newest_update, predecessor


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


def state(run: Run) -> str:
    done = updates_done(layout.Run(run.id), run.training.updates)
    if done:
        return "trained" if done >= run.training.updates else f"resumes at update {done:,}"
    others = [
        each.checkpoints
        for each in layout.runs(run.name)
        if each.id != run.id and each.has_checkpoints
    ]
    if earlier := predecessor(run, others):
        return f"continues a shorter run at update {newest_update(earlier):,}"
    if not others:
        return "new"
    latest = read_json(
        max((each / RUN_FILE for each in others), key=lambda file: file.stat().st_mtime)
    )
    changes = dict.fromkeys(_changes(latest, run.model_dump(mode="json")))
    return f"trains again: {', '.join(changes) or 'revised code'}"


def plan(study: Study) -> str:
    rows, tokens, disk = [], [], []
    for run in study.runs.values():
        size = disk_bytes(run, study.parameters(run))
        batch, updates = run.training.batch_tokens, run.training.updates
        rows.append([run.name, f"{updates * batch / 1e6:,.1f}", f"{size / 1e9:,.2f}", state(run)])
        if left := max(0, updates - updates_done(layout.Run(run.id), updates)):
            tokens.append(left * batch)
            disk.append(size)
    headers = ["Run", "Tokens (M)", "Disk (GB)", "State"]
    table = tabulate(rows, headers, disable_numparse=True, colalign=["left", "right", "right"])
    return (
        f"{table}\n\n{len(tokens)} of {len(rows)} runs to train: at most {sum(tokens) / 1e6:,.1f} "
        f"million tokens, and about {sum(disk) / 1e9:,.2f} GB besides the corpora."
    )
