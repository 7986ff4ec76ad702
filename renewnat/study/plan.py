"""What a config would train, at what cost, and why."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

import torch
from tabulate import tabulate

from renewnat.config.base import choices
from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Run
from renewnat.config.sweeps import competing
from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.model.devices import choose_device
from renewnat.stages.train.checkpoints import RUN_FILE, newest_update, predecessor
from renewnat.study import hours, layout
from renewnat.study.cluster.needs import FLOPS
from renewnat.study.folders import is_rehearsed
from renewnat.study.results import ResultFiles
from renewnat.study.status import is_finished, updates_done
from renewnat.study.study import Study

DAY = 24  # hours on this machine, beyond which GPUs are worth a word
WITHOUT_VALUES = {
    "code": "edited code",
    "attempt": "on request",
    "parent": "other starting weights",
}


def disk_bytes(run: Run, parameters: int) -> int:
    # In copies of the fp32 weights: the best and the newest, two resumable states with Adam's two
    # moments, the average, and about two for the exported models.
    validations = math.ceil(run.training.updates / run.training.validate_every)
    copies = min(run.training.average_best + 1, validations) + 2 * 3 + 1 + 2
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
    files, earlier = layout.RunFiles(run.id), predecessor(run, layout.namesakes(run.name))
    if is_finished(files):
        return 0
    done = updates_done(files) or (newest_update(earlier) if earlier else 0)
    return max(0, run.training.updates - done)


def _latest_namesake(run: Run) -> dict[str, Any] | None:
    """The settings of another run of this name. A rehearsal's is no earlier form of a real one."""
    others = [each for each in layout.runs(run.name) if each.id != run.id and each.has_checkpoints]
    files = [each.checkpoints / RUN_FILE for each in others]
    for file in sorted(files, key=lambda file: file.stat().st_mtime, reverse=True):
        stored = read_json(file)
        if is_rehearsed(stored) == bool(run.direction.rehearsed):
            return stored
    return None


def state(run: Run) -> str:
    files = layout.RunFiles(run.id)
    done = updates_done(files)
    if done >= run.training.updates:
        return "trained"
    if done:
        return f"{'finished' if is_finished(files) else 'resumes'} at update {done:,}"
    if earlier := predecessor(run, layout.namesakes(run.name)):
        return f"continues a shorter run at update {newest_update(earlier):,}"
    earlier_settings = _latest_namesake(run)
    if not earlier_settings:
        return "new"
    latest = {"attempt": 0} | earlier_settings
    changes = ", ".join(dict.fromkeys(_changes(latest, run.model_dump(mode="json"))))
    return shorten(f"trains again: {changes or 'revised settings or code'}", 90, placeholder=" …")


def needed(study: Study, targets: Sequence[str]) -> list[Run]:
    """The targets' runs, with their teachers and parents."""
    everything = [*study.tested(), *study.validated()]
    known = dict.fromkeys(("all", "report", "summary"), everything)
    for name, rows in study.artifacts.items():
        sweeps = study.sweeps_behind(rows)
        for run in study.runs_of(name):  # all of a run's translations wait for their sweeps
            sweeps += study.sweeps_of(run)
        candidates = (row for sweep in sweeps for row in study.sweeps[sweep])
        known[name] = study.runs_of(name) + [row.runs[0] for row in candidates]
    known |= {name: known[table] for name, table in study.speed_figures.items()}
    known |= {name: [name] for name in study.named} | {"best": study.one_pass_runs()}
    asked: list[AnyRun] = []
    for target in targets or ["all"]:
        name = re.sub(r"(-published)?\.(md|tex|csv|png|pdf|html|json)$", "", Path(target).name)
        if name not in known:
            raise RenewNATError(f"plan knows no target {target!r}: {choices(name, known)}")
        asked += [study.named[run] for run in known[name]]
    return study.lineage(asked)


def _expected_winners(study: Study) -> tuple[set[str], list[str]]:
    """The first candidate stands in for a winner that is not known yet. Also those sweeps."""
    results, winners, undecided = ResultFiles(study), set[str](), []
    for name, candidates in study.sweeps.items():
        if (file := results.choice(name).path).exists():
            winners.add(read_json(file)["winner"])
        else:
            winners.add(competing(candidates, winners)[0].when[-1])
            undecided.append(name)
    return winners, undecided


def _pulled_in_by(study: Study) -> dict[str, list[str]]:
    """By a run's id, the tables and figures that need it, if only as a teacher or a parent."""
    found: dict[str, list[str]] = {id_: [] for id_ in study.runs}
    for artifact in study.artifacts:
        for run in needed(study, [artifact]):
            found[run.id].append(artifact)
    return found


def _duration(hours_: float) -> str:
    if hours_ > 48:
        return f"{hours_ / 24:,.1f} days"
    if hours_ > 1:
        return f"{hours_:,.1f} hours"
    return f"{hours_ * 60:.1f} minutes"


def _on_gpus(study: Study, costs: dict[str, hours.Cost], is_guessed: bool) -> str:
    gpus, total = study.config.gpus, study.config.gpus.total
    seats = total
    if not is_guessed:  # they are this machine's
        total = min(torch.cuda.device_count(), total or sys.maxsize)
        seats = total * gpus.jobs_each
    site = f"{total} GPUs" if total else "any number of GPUs"
    clock = _duration(hours.hours_on_the_clock(study, costs, seats))
    widest = min(gpus.per_job, total or gpus.per_job)
    line = (
        f"On GPUs, training takes roughly {sum(cost.hours for cost in costs.values()):,.1f} GPU "
        f"hours: at least {clock} on {site}, with up to {widest} a run."
    )
    if widest > 1:
        line += " More GPUs a run take more GPU hours, because all of them wait between updates."
    if is_guessed and not all(cost.is_measured for cost in costs.values()):
        line += f" Until you rehearse, this assumes {FLOPS['gpu'] / 1e12:g} TFLOPS a GPU."
    return line


def _on_cores(study: Study, costs: dict[str, hours.Cost], cores: int) -> str:
    clock = _duration(hours.hours_on_the_clock(study, costs, cores))
    total = _duration(sum(cost.hours for cost in costs.values()))
    return (
        f"On this machine, training takes roughly {total} on one core, and at least {clock} "
        f"with --cores {cores}."
    )


def plan(study: Study, targets: Sequence[str], cores: int, has_profile: bool = False) -> str:
    winners, undecided = _expected_winners(study)
    study = study.decided(winners)
    config, runs = study.config, needed(study, targets)
    left = {run.id: updates for run in runs if (updates := _updates_left(run))}
    unfinished = [run for run in runs if run.id in left]
    cluster = config.cluster
    is_cluster = has_profile or any((cluster.account, cluster.partition, cluster.gpu_partition))
    is_here = config.device != "cpu" and not is_cluster and choose_device("auto").type == "cuda"
    if is_here or config.device == "cuda" or (is_cluster and config.device == "auto"):
        costs = {run.id: hours.on_gpus(study, run, left[run.id], is_here) for run in unfinished}
        unit, times = "GPU hours left", [_on_gpus(study, costs, not is_here)]
    else:
        costs = {run.id: hours.on_cores(study, run, left[run.id], cores) for run in unfinished}
        unit, times = "Core hours left", [_on_cores(study, costs, cores)]
        if config.device == "auto" and sum(cost.hours for cost in costs.values()) > DAY * cores:
            guessed = {r.id: hours.guessed_on_gpus(study, r, left[r.id]) for r in unfinished}
            times.append(_on_gpus(study, guessed, is_guessed=True))
    if measured := sum(cost.is_measured for cost in costs.values()):
        times.append(
            f"{measured} of the {len(costs)} speeds are measured, in a run or a rehearsal."
        )
    if undecided:
        times.append(
            f"The sweeps {', '.join(undecided)} have no winner yet, so the first candidate of each "
            "stands in for it."
        )
    times.append("These times leave out validation, distillation and decoding.")

    rows, pulling = [], _pulled_in_by(study)
    for run in runs:
        tokens = run.training.updates * run.training.batch_tokens
        sizes = f"{tokens / 1e6:,.1f}", f"{disk_bytes(run, study.parameters(run)) / 1e9:,.2f}"
        spent = costs[run.id].hours if run.id in costs else 0
        rows.append([run.name, *sizes, state(run), f"{spent:,.2f}", ", ".join(pulling[run.id])])
    headers = ["Run", "Tokens (M)", "Disk (GB)", "State", unit, "For"]
    align = "left", "right", "right", "left", "right", "left"
    tokens = sum(left[run.id] * run.training.batch_tokens for run in unfinished)
    disk = sum(disk_bytes(run, study.parameters(run)) for run in unfinished)
    total = (
        f"{len(unfinished)} of {len(runs)} runs to train: at most {tokens / 1e6:,.1f} million "
        f"tokens, and about {disk / 1e9:,.2f} GB besides the corpora."
    )
    table = tabulate(rows, headers, disable_numparse=True, colalign=align)
    return "\n".join([table, "", total, *times])
