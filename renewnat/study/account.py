"""scores/account.json: what a study's jobs took, by their kind."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from renewnat.files import read_json
from renewnat.stages.evaluate.records import Kind, write_record
from renewnat.stages.train.rehearsed import Rehearsed
from renewnat.study import layout
from renewnat.study.jobs.usage import JobAccount


def _accounts(study: layout.StudyFiles, names: set[str]) -> Iterator[JobAccount]:
    """Of the jobs whose output has one of these ids or names in its path."""
    for folder in (layout.ACCOUNTS, study.accounts):
        for file in sorted(folder.rglob("*.json")):
            output = file.relative_to(folder).with_suffix("")
            if names & {*output.parts, output.stem}:
                yield JobAccount(**read_json(file))


def _summed(jobs: list[JobAccount]) -> Kind:
    return Kind(
        jobs=len(jobs),
        hours=sum(job.seconds for job in jobs) / 3600,
        gpu_hours=sum(job.seconds * job.gpus for job in jobs) / 3600,
        core_hours=sum(job.seconds * job.threads for job in jobs) / 3600,
        longest_seconds=max(job.seconds for job in jobs),
        peak_bytes=max(job.peak_bytes for job in jobs),
    )


def record_account(
    study: str,
    names: set[str],
    rehearsed: dict[str, Path],
    rests_on: dict[str, str],
    output: Path,
) -> None:
    """`rehearsed` has a rehearsal's measures, by the run's name."""
    by_rule = defaultdict(list)
    for account in _accounts(layout.StudyFiles(study), names):
        by_rule[account.rule].append(account)
    measures = {}
    for name, file in rehearsed.items():
        if file.exists():
            measures[name] = Rehearsed(**read_json(file)).model_dump()
    kinds = {rule: _summed(jobs).model_dump() for rule, jobs in by_rule.items()}
    write_record(output, {"rests_on": rests_on, "kinds": kinds, "rehearsed": measures})
