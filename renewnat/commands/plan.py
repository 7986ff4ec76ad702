"""What a config would train, at what cost, and why."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

from tabulate import tabulate

from renewnat import layout
from renewnat.commands.hours import seconds_an_update
from renewnat.commands.status import updates_done
from renewnat.config.base import choices
from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.study.study import Study
from renewnat.training.checkpoints import RUN_FILE, newest_update, predecessor

WITHOUT_VALUES = {"code": "edited code", "attempt": "on request", "parent": "another parent"}


def disk_bytes(run: Run, parameters: int) -> int:
    # In copies of the fp32 weights: the best and the newest, two resumable states with Adam's two
    # moments, the average, and about two for the exported models.
    copies = run.training.average_best + 1 + 2 * 3 + 1 + 2
    return 4 * copies * parameters


def _changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in (name for name in new if name in old):
            yield from _changes(old[name], new[name], name)
    elif old != new and key.endswith("_id"):
        yield "other training text"
    elif old != new:
        yield WITHOUT_VALUES.get(key, f"{key} {old} → {new}")


def _updates_left(run: Run) -> int:
    earlier, updates = predecessor(run, layout.namesakes(run.name)), run.training.updates
    done = updates_done(layout.RunFiles(run.id), updates) or (
        newest_update(earlier) if earlier else 0
    )
    return max(0, updates - done)


def state(run: Run) -> str:
    done = updates_done(layout.RunFiles(run.id), run.training.updates)
    if done:
        return "trained" if done >= run.training.updates else f"resumes at update {done:,}"
    if earlier := predecessor(run, layout.namesakes(run.name)):
        return f"continues a shorter run at update {newest_update(earlier):,}"
    others = [each for each in layout.runs(run.name) if each.id != run.id and each.has_checkpoints]
    if not others:
        return "new"
    files = [each.checkpoints / RUN_FILE for each in others]
    latest = {"attempt": 0} | read_json(max(files, key=lambda file: file.stat().st_mtime))
    changes = ", ".join(dict.fromkeys(_changes(latest, run.model_dump(mode="json"))))
    return shorten(f"trains again: {changes or 'revised settings or code'}", 90, placeholder=" …")


def needed(study: Study, targets: Sequence[str]) -> list[Run]:
    """The targets' runs, with their teachers and parents."""
    known = {name: [*study.named] for name in ("all", "report", "summary")}
    known |= {name: study.runs_of(name) for name in study.artifacts}
    known |= {name: study.runs_of(table) for name, table in study.speed_figures.items()}
    known |= {name: [name] for name in study.named} | {"best": study.one_pass_runs()}
    asked: list[AnyRun] = []
    for target in targets or ["all"]:
        name = re.sub(r"(-published)?\.(md|tex|csv|png|pdf|html|json)$", "", Path(target).name)
        if name not in known:
            raise RenewNATError(f"plan knows no target {target!r}: {choices(name, known)}")
        asked += [study.named[run] for run in known[name]]
    return study.lineage(asked)


def plan(study: Study, targets: Sequence[str] = ()) -> str:
    rows, tokens, disk, hours = [], [], [], 0.0
    for run in needed(study, targets):
        size, spent = disk_bytes(run, study.parameters(run)), 0.0
        batch, updates = run.training.batch_tokens, run.training.updates
        if left := _updates_left(run):
            words = study.corpora[run.direction.corpus_id].subwords.size
            spent = left * seconds_an_update(run, words, study.config) / 3600
            tokens.append(left * batch)
            disk.append(size)
        hours += spent
        costs = f"{updates * batch / 1e6:,.1f}", f"{size / 1e9:,.2f}"
        rows.append([run.name, *costs, state(run), f"{spent:,.2f}"])
    headers = ["Run", "Tokens (M)", "Disk (GB)", "State", "Hours left"]
    align = "left", "right", "right", "left", "right"
    table = tabulate(rows, headers, disable_numparse=True, colalign=align)
    return (
        f"{table}\n\n{len(tokens)} of {len(rows)} runs to train: at most {sum(tokens) / 1e6:,.1f} "
        f"million tokens, and about {sum(disk) / 1e9:,.2f} GB besides the corpora.\n"
        f"Training takes roughly {hours:,.1f} hours of one core, or of this machine's GPU if any."
    )
