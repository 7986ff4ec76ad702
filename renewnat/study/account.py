"""scores/account.json: what a study's jobs took, by their kind."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from renewnat.files import read_json
from renewnat.stages.evaluate.records import Kind, write_record
from renewnat.stages.train.rehearsed import Rehearsed
from renewnat.study import layout
from renewnat.study.jobs.usage import JobAccount


def _accounts(ids: set[str], results: set[Path]) -> Iterator[JobAccount]:
    """Of the jobs that made these results, and of the other jobs in the folders of these ids."""
    for file in sorted(layout.ACCOUNTS.rglob("*.json")):
        output = layout.WORK / file.relative_to(layout.ACCOUNTS).with_suffix("")
        is_a_result = layout.RunFiles("").results.name in output.parts
        if output in results or (not is_a_result and ids & {*output.parts, output.stem}):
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
    ids: set[str], results: set[Path], rehearsed: dict[str, Path], output: Path
) -> None:
    """`rehearsed` has a rehearsal's measures, by the run's name."""
    by_rule = defaultdict(list)
    for account in _accounts(ids, results):
        by_rule[account.rule].append(account)
    measures = {}
    for name, file in rehearsed.items():
        if file.exists():
            measures[name] = Rehearsed(**read_json(file)).model_dump()
    kinds = {rule: _summed(jobs).model_dump() for rule, jobs in by_rule.items()}
    write_record(output, {"kinds": kinds, "rehearsed": measures})
