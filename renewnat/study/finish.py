"""`renewnat finish`: ending a training with the checkpoints that it has."""

from collections.abc import Iterator

from filelock import Timeout

from renewnat.config.base import choices
from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.stages.train import checkpoints
from renewnat.study import layout
from renewnat.study.folders import studies_that_name
from renewnat.study.status import is_finished


def unfinished_run(name: str) -> layout.RunFiles:
    """By its id, as `renewnat status` shows it, or by its name if only one has that."""
    started = [run for run in layout.runs() if not run.is_put_aside]
    named = [run for run in started if name in (run.id, run.id.rpartition("-")[0])]
    if not named:
        known = [run.id for run in started if not is_finished(run)]
        advice = choices(name, known) if known else "no training is under way"
        raise RenewNATError(f"{layout.WORK}/ has no run {name!r}: {advice}")
    unfinished = [run for run in named if not is_finished(run)]
    if not unfinished:
        raise RenewNATError(f"{name} is finished already.")
    if len(unfinished) > 1:
        ids = ", ".join(run.id for run in unfinished)
        raise RenewNATError(f"Several unfinished runs have that name. Give one's id: {ids}.")
    if not _best(unfinished[0]):
        raise RenewNATError(f"{name} has no checkpoint yet. Wait for its first validation.")
    return unfinished[0]


def _kept(run: layout.RunFiles) -> int:
    return read_json(run.checkpoints / checkpoints.RUN_FILE)["training"]["average_best"]


def _best(run: layout.RunFiles) -> list[int]:
    return checkpoints.BestCheckpoints(run.checkpoints, _kept(run)).best()


def consequences(run: layout.RunFiles) -> Iterator[str]:
    curve = checkpoints.curve(run.checkpoints)
    best = ", ".join(f"{update:,} ({curve[update]:.2f})" for update in _best(run))
    yield f"{run.id} ends with the mean of these updates (validation BLEU): {best}."
    yield "That is final: distilled text and students will rest on it."
    for study in studies_that_name({run.id}):
        yield f"It is a run of {study}."


def is_shared(run: layout.RunFiles) -> bool:
    return len(studies_that_name({run.id})) > 1


def finish(run: layout.RunFiles) -> str:
    """A job that trains it sees the mark. Without one, no GPU is needed to end it."""
    checkpoints.ask_to_finish(run.checkpoints)
    try:
        with checkpoints.lock(run.checkpoints).acquire(timeout=0):
            checkpoints.conclude(run.checkpoints, _kept(run), run.trained)
    except Timeout:
        return "Its job ends after the current update, and its workflow goes on."
    return "It is finished. If its workflow has stopped, start it again to go on."
