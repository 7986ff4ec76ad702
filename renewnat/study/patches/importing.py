"""What the workflow needs when another Snakefile imports it as a `module`.

Snakemake then drops its `onstart`, and reads the importer's profile in place of profiles/default.
"""

from collections.abc import Callable
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.persistence import PersistenceBase

from renewnat.errors import RenewNATError
from renewnat.study.jobs.calls import is_ours

_TRIGGERS = {
    name: getattr(PersistenceBase, name)
    for name in ("params_changed", "input_changed", "code_changed")
}


def on_start(workflow: Any, start: Callable[[], None]) -> None:
    """Before the importer's own `onstart`, whether that stands above the import or below it."""
    if "onstart" in vars(workflow):  # each `use rule` reads the module again
        return
    register = workflow.onstart

    def put_first() -> None:
        theirs = workflow._onstart

        def both(log: Any) -> None:
            try:
                start()
            except RenewNATError as error:  # Snakemake prints only its own without a traceback
                raise WorkflowError(str(error)) from None
            theirs(log)

        workflow._onstart = both

    def onstart(handler: Any) -> None:
        register(handler)
        if workflow._onstart is handler:
            put_first()

    put_first()
    workflow.onstart = onstart


def rerun_by_times_alone() -> None:
    """Our paths hold their settings. A param that is written another way must rerun nothing."""
    for name, has_changed in _TRIGGERS.items():
        setattr(PersistenceBase, name, _only_for_others(has_changed))


def _only_for_others(has_changed: Callable[..., Any]) -> Callable[..., Any]:
    def ask(records: Any, job: Any, *more: Any, **options: Any) -> Any:
        return () if is_ours(job.rule) else has_changed(records, job, *more, **options)

    return ask
