"""A job's way through SLURM's queue. A scheduler that is slow, down or full only costs time.

Only the controller is asked, so accounting may be down, or missing.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from snakemake_executor_plugin_slurm.validation import validate_or_get_slurm_job_id

COMPLETED, FORGOTTEN = "COMPLETED", "FORGOTTEN"
EVICTED = {"PREEMPTED", "NODE_FAIL", "BOOT_FAIL"}  # through no fault of the job
ENDED = {COMPLETED, "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY", *EVICTED}

# The refusals that pass. Any other, such as a wrong partition, is the user's to mend.
PASSING = re.compile(
    "SubmitJob|temporarily|timed out|Unable to contact|Connection re|connection failure"
    "|Zero Bytes|Transport endpoint|Unexpected message|standby mode|inactive or drain"
)


@dataclass
class Submission:
    tag: str  # the comment in `sbatch`, by which SLURM's copy of the job is recognized
    sbatch: str
    script: str
    done: Path  # the script's last act, which outlasts SLURM's memory
    label: str
    partition: str = ""
    cluster: str | None = None
    id: str | None = None
    forgotten: bool = False
    outcome: str | None = None  # the last state, or why sbatch refused


class Listed(NamedTuple):
    state: str
    tag: str


class Queue:
    """The user's jobs of one name."""

    def __init__(self, name: str, tell: Callable[[str], None]) -> None:
        self.name, self.tell = name, tell
        self.obstacles: set[str] = set()

    def poll(self, jobs: Sequence[Submission]) -> None:
        """Takes each job a step further, until it has an outcome."""
        obstacles: set[str] = set()
        for cluster in {job.cluster for job in jobs}:
            obstacles |= self._poll(cluster, [job for job in jobs if job.cluster == cluster])
        for obstacle in obstacles - self.obstacles:
            self.tell(f"Waiting for SLURM: {obstacle}")
        self.obstacles = obstacles

    def cancel(self, jobs: Sequence[Submission]) -> None:
        for cluster in {job.cluster for job in jobs if job.id}:
            ids = [job.id for job in jobs if job.id and job.cluster == cluster]
            result = _run(_on(cluster, "scancel", "--quiet", *ids))
            if result.returncode:
                self.tell(f"Could not cancel the SLURM jobs {' '.join(ids)}: {_reason(result)}")

    def _poll(self, cluster: str | None, jobs: list[Submission]) -> set[str]:
        options = "--me", "--all", "--noheader", "--states=all", "--format=%i|%T|%k"
        answer = _run(_on(cluster, "squeue", f"--name={self.name}", *options))
        if answer.returncode:
            return {_reason(answer)}
        rows = re.findall(r"^(\d+)\|(\w+)\|(.*)", answer.stdout, re.MULTILINE)
        listed = {id: Listed(state, tag) for id, state, tag in rows}
        full: dict[str, str] = {}  # one refusal a partition is enough for now
        for job in jobs:
            if job.id:
                self._follow(job, listed.get(job.id))
            elif self._take_over(job, listed) or job.partition in full:
                continue
            elif obstacle := self._submit(job):
                full[job.partition] = obstacle
        return set(full.values())

    def _follow(self, job: Submission, listed: Listed | None) -> None:
        """SLURM forgets a job some minutes after its end."""
        state = listed.state if listed else COMPLETED if job.done.exists() else FORGOTTEN
        # Only once, as a job that always fails unseen would be submitted for ever.
        if state in EVICTED or (state == FORGOTTEN and not job.forgotten):
            self.tell(f"{job.label} is submitted again: SLURM job {job.id} ended as {state}.")
            job.id, job.forgotten = None, job.forgotten or state == FORGOTTEN
        elif state in {*ENDED, FORGOTTEN}:
            job.outcome = state

    def _take_over(self, job: Submission, listed: dict[str, Listed]) -> bool:
        """From a killed workflow, or from an sbatch that timed out and yet got through."""
        for id, (state, tag) in listed.items():
            if tag == job.tag and state not in ENDED:
                if state != "COMPLETING":  # or else, the next poll shows what became of it
                    job.id = id
                    self.tell(f"{job.label} continues as SLURM job {id}.")
                return True
        return False

    def _submit(self, job: Submission) -> str | None:
        """Returns what stands in the way for now."""
        job.done.parent.mkdir(parents=True, exist_ok=True)
        job.done.unlink(missing_ok=True)
        script = f"#!/bin/sh\n{job.script} && touch {shlex.quote(str(job.done.resolve()))}\n"
        result = _run(job.sbatch, script)
        if not result.returncode:
            job.id = validate_or_get_slurm_job_id(
                result.stdout.strip().partition(";")[0], result.stdout
            )
            self.tell(f"{job.label} is SLURM job {job.id}.")
        elif PASSING.search(result.stderr):
            return _reason(result)
        else:
            job.outcome = _reason(result)
        return None


def failure(job: Submission) -> str:
    return f"SLURM job {job.id} ended as {job.outcome}" if job.id else str(job.outcome)


def _on(cluster: str | None, *command: str) -> str:
    return shlex.join([*command, f"--clusters={cluster}"] if cluster else command)


def _run(command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    # SQUEUE_PARTITION and the like would hide jobs, which would then pass for forgotten.
    variables = {name: text for name, text in os.environ.items() if not name.startswith("SQUEUE_")}
    return subprocess.run(
        command, shell=True, input=script, env=variables, capture_output=True, text=True
    )


def _reason(result: subprocess.CompletedProcess[str]) -> str:
    return " ".join(result.stderr.split()) or f"exit status {result.returncode}"
