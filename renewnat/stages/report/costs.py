"""What the study cost: each run's hours and hardware, and each kind of job's time and memory."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from renewnat.stages.evaluate.records import Kind
from renewnat.stages.report.notes import REHEARSAL
from renewnat.stages.report.render import Table
from renewnat.stages.report.results import Results
from renewnat.stages.train.rehearsed import Rehearsed

HOURS = {"hours": "Hours", "gpu_hours": "GPU hours", "core_hours": "Core hours"}
UNKNOWN = "not recorded"
ROUNDED_TO = 512  # tokens


def _kinds(results: Results) -> dict[str, Kind]:
    return {rule: Kind(**each) for rule, each in results.account.get("kinds", {}).items()}


def _hours(record: dict[str, Any]) -> dict[str, str]:
    cells = {}
    for key, heading in HOURS.items():
        cells[heading] = f"{record[key]:,.2f}" if key in record else UNKNOWN
    return cells


def _sum(records: list[dict[str, Any]]) -> dict[str, float]:
    return {key: sum(record[key] for record in records) for key in HOURS}


def runs(results: Results) -> Table:
    records = []
    for name in results.manifest.run_ids:
        scores = results.runs.get(name) or results.valid.get(name, {})
        if trained := scores.get("checkpoints"):
            updates = trained.get("updates", scores["run"]["training"]["updates"])
            about = {"run": name, "hardware": trained["hardware"], "updates": updates}
            records.append(about | trained.get("spent", {}))
    lines = [
        {"Run": each["run"], "Hardware": each["hardware"], "Updates": f"{each['updates']:,}"}
        | _hours(each)
        for each in records
    ]

    notes = [REHEARSAL] if results.is_rehearsal else []
    notes.append("A run's hours are those of all its attempts, with its validations.")
    counted = [record for record in records if "hours" in record]
    others = [kind.model_dump() for rule, kind in _kinds(results).items() if rule != "train"]
    if counted and others:
        lines.append({"Run": "All other jobs"} | _hours(_sum(others)))
    if counted:
        lines.append({"Run": "Total"} | _hours(_sum(counted + others)))
        notes.append("Jobs that other studies share count in full.")
    if counted and not others:
        notes.append("The total is of the trainings alone.")
    if uncounted := len(records) - len(counted):
        notes.append(f"{uncounted} of the runs began before RenewNAT recorded hours.")
    columns = ["Run", "Hardware", "Updates", *HOURS.values()]
    return Table(
        "Cost: the hours and the hardware of each training.",
        pd.DataFrame(lines, columns=columns).fillna("-"),
        notes,
        pd.DataFrame(records, columns=["run", "hardware", "updates", *HOURS]),
    )


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def jobs(results: Results) -> Table:
    kinds = sorted(_kinds(results).items(), key=lambda each: -each[1].hours)
    lines = []
    for rule, kind in kinds:
        times = _duration(3600 * kind.hours), _duration(kind.longest_seconds)
        lines.append([rule, str(kind.jobs), *times, f"{kind.peak_bytes / 1e9:.2f}"])
    notes = ["Each job counts with its last attempt. Memory is the machine's, not a GPU's."]
    if results.is_rehearsal:
        notes = [REHEARSAL, *notes, *_advice(results)]
    records = [{"rule": rule} | kind.model_dump() for rule, kind in kinds]
    return Table(
        "Cost: the time and the peak memory of each kind of job.",
        pd.DataFrame(lines, columns=["Rule", "Jobs", "Time", "The longest", "Peak GB"]),
        notes if kinds else ["No job of this study has left an account."],
        pd.DataFrame(records, columns=["rule", *Kind.model_fields]),
    )


def rehearsal_summary(study: Path) -> str:
    """For the terminal."""
    table = jobs(Results(study))
    if table.cells.empty:  # the target was not the report
        return ""
    cells = table.cells.to_markdown(index=False, tablefmt="simple", disable_numparse=True)
    return "\n".join([cells, "", *table.notes])


def _advice(results: Results) -> list[str]:
    """The training that has the least room decides tokens_per_device."""
    measured = {
        name: Rehearsed(**each) for name, each in results.account.get("rehearsed", {}).items()
    }
    if not measured:
        return []
    name = min(measured, key=lambda name: measured[name].memory.tokens_that_fit)
    memory, now = measured[name].memory, results.config["tokens_per_device"]
    if measured[name].gpus:
        scored = [each for run, each in (results.valid | results.runs).items() if run in measured]
        batch = max(each["run"]["training"]["batch_tokens"] for each in scored)
        # With more, a training would take fewer GPUs, and so longer.
        whose, useful = "its GPU's", math.ceil(batch / results.config["gpus"]["per_job"])
    else:
        whose, useful = "its share of the machine's", now  # larger parts make a CPU no quicker
    found = (
        f"{name} has the least room: with {memory.tokens:,} tokens at once it took "
        f"{memory.peak / 1e9:.1f} GB of {whose} {memory.total / 1e9:.1f}."
    )
    advised = min(useful, max(ROUNDED_TO, memory.tokens_that_fit // ROUNDED_TO * ROUNDED_TO))
    if advised == now or useful == advised < now:
        advice = f"Keep tokens_per_device at {now}."
    else:
        advice = f"Set tokens_per_device to {advised}."
    return [f"{found} {advice}", "`renewnat plan` now goes by the speeds of these trainings."]
