"""A logger for Snakemake: stages and trainings on a terminal, and a line for each job in a log."""

import logging
import re
import time
from collections import Counter
from pathlib import Path
from typing import Any, ClassVar

from rich.console import Console
from rich.live import Live
from rich.text import Text
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tabulate import tabulate

from renewnat.errors import last_error
from renewnat.study import layout, status
from renewnat.study.disk import full_disk

STAGES = {  # each takes the rules that match, and no earlier stage has
    "Report": "write_|publish|table|figure|speed|report|all|best|describe|account",
    "Prepare the text": (
        "download|generate|clean|sample|learn_(?!trigrams)|apply|segment|binarize|import"
    ),
    "Train": "train|average|take_parent",
    "Distil": "convert|fetch_teacher|copy_teacher|approve|distill",
    "Make the models": "shortlist|learn_trigrams|tune|package|score_model|choose_best",
    "Translate, score and time": "",
}
ORDER = [*STAGES][1:] + [*STAGES][:1]
NOISE = (
    # Snakemake's account of a job that has told its own cause.
    *("RuleException", "Exiting because", "At least one job", "WorkflowError:\nAt least one"),
    # Every table updates summary.csv, so that is there before the report.
    "Warning: the following output files of rule write_report ",
    "Warning: the following output files of rule publish_",  # `publish` has just copied them
)


def stage_of(rule: str) -> str:
    return next(stage for stage, rules in STAGES.items() if re.match(rules, rule))


class LogHandler(LogHandlerBase):
    """A dry run is left to Snakemake's own handler."""

    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True
    failures: ClassVar[dict[int, str]] = {}  # by job, for the last lines of the run
    muted: ClassVar[list[str]] = []  # Snakemake's own account, for a failure that has no other
    interrupted: ClassVar[bool] = False

    @property
    def writes_to_stream(self) -> bool:
        return not self.common_settings.dryrun

    def __post_init__(self) -> None:
        self.console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
        self.planned, self.done = Counter[str](), Counter[str]()
        self.running: dict[int, Any] = {}
        self.held: list[str] = []  # all that there is to say, if no job runs
        self.live = Live(console=self.console, get_renderable=self._screen, refresh_per_second=1)

    def emit(self, record: Any) -> None:
        if not self.writes_to_stream:
            return
        match getattr(record, "event", None):
            case LogEvent.RUN_INFO:
                self._start(record.stats)
            case LogEvent.JOB_INFO:
                self._began(record)
            case LogEvent.JOB_FINISHED:
                self._finished(self.running.pop(record.job_id))
            case LogEvent.JOB_ERROR:
                self._failed(self.running.pop(record.jobid, None), record)
            case None if record.getMessage().startswith("Terminating processes"):
                LogHandler.interrupted = True
            case None if record.levelno < logging.WARNING:
                self.held.append(record.getMessage())
            case _ if record.levelno >= logging.WARNING:
                message = record.getMessage()
                if message.startswith(NOISE) or "[Errno 28]" in message:
                    self.muted.append(message)
                else:
                    self.console.print(message)

    def close(self) -> None:
        self.live.stop()
        for line in () if self.planned else self.held:
            self.console.print(line)
        self.held.clear()

    def _start(self, jobs: dict[str, int]) -> None:
        for rule in jobs.keys() - {"total"}:
            self.planned[stage_of(rule)] += jobs[rule]
        if self.console.is_terminal:
            self.live.start()

    def _began(self, job: Any) -> None:
        """The jobs of a sweep's winner are not among those that were planned at the start."""
        self.running[job.jobid], stage = job, stage_of(job.rule_name)
        running = sum(stage_of(each.rule_name) == stage for each in self.running.values())
        self.planned[stage] = max(self.planned[stage], self.done[stage] + running)

    def _finished(self, job: Any) -> None:
        self.done[stage_of(job.rule_name)] += 1
        self.failures.pop(job.jobid, None)  # it was tried again
        if not self.console.is_terminal:
            count, seconds = (
                f"{self.done.total()}/{self.planned.total()}",
                time.time() - job.created,
            )
            self.console.print(f"[{count}] {_named(job)} ({seconds:,.0f} s)")

    def _failed(self, job: Any, error: Any) -> None:
        log = Path(error.log[0])
        cause = last_error(log) or full_disk(layout.WORK, Path()) or self._snakemakes_cause()
        self.failures[error.jobid] = (
            f"{_named(job) if job else error.rule_name}: {cause} (log: {log})"
        )

    def _snakemakes_cause(self) -> str:
        """Of a job that was killed, or whose command could not be made or started."""
        for message in reversed(self.muted):
            if ending := re.search(r"SIG[A-Z]+|exit status \d+", message.rpartition("' ")[2]):
                return f"it ended with {ending[0]}, and left no message"
            if message.startswith("RuleException"):
                return " ".join(message.split()[1:])[:500]
        return "it ended without a message"

    def _screen(self) -> Text:
        jobs = [*self.running.copy().values()]
        busy = Counter(stage_of(job.rule_name) for job in jobs)
        stages = [
            [name, f"{self.done[name]} / {total}", f"{busy[name]} running" if busy[name] else ""]
            for name in ORDER
            if (total := self.planned[name])
        ]
        runs = (layout.RunFiles(job.wildcards["id"]) for job in jobs if job.rule_name == "train")
        rows = [status.row(run) for run in runs if run.has_checkpoints]
        tables = tabulate(stages, tablefmt="plain"), *([status.table(rows)] if rows else ())
        return Text("\n\n".join(tables), no_wrap=True, overflow="crop")


def _named(job: Any) -> str:
    wildcards = (value for name, value in job.wildcards.items() if name != "hash")
    return " ".join([job.rule_name, *wildcards])
