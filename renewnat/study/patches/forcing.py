"""A Snakefile cannot say that a job must run although its output exists and is new enough.

Paths in results/ hold no hash, so they need that when the config has changed.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any


def force(workflow: Any, rules: Iterable[Any] = (), files: Iterable[Path] = ()) -> None:
    """As `--forcerun` does, but only for the jobs that the targets need."""
    prepare = workflow._prepare_dag

    def prepare_and_force(*arguments: Any, **options: Any) -> None:
        prepare(*arguments, **options)
        workflow.dag.forcerules.update(each.rule for each in rules)
        workflow.dag.forcefiles.update(map(str, files))

    if workflow.is_main_process:
        workflow._prepare_dag = prepare_and_force
