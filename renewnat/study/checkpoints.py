"""Finding one's way in work/runs/<id>/checkpoints/, without loading anything."""

from pathlib import Path

from filelock import FileLock

from renewnat.config.runs import Run
from renewnat.files import read_json

RUN_FILE = "run.json"
PROGRESS_FILE = "progress.json"
CURVE_FILE = "validation.json"


def lock(checkpoints: Path) -> FileLock:
    """Held by whoever trains there."""
    return FileLock(checkpoints / "lock")


def state_file(checkpoints: Path, update: int) -> Path:
    """What training resumes from: fairseq's checkpoint, with the optimizer."""
    return checkpoints / f"state-{update}.pt"


def saved_updates(checkpoints: Path) -> list[int]:
    return sorted(int(file.stem.removeprefix("state-")) for file in checkpoints.glob("state-*.pt"))


def newest_update(checkpoints: Path) -> int:
    return max(saved_updates(checkpoints), default=0)


def curve(checkpoints: Path) -> dict[int, float]:
    """Validation BLEU by update."""
    file = checkpoints / CURVE_FILE
    return {int(update): bleu for update, bleu in read_json(file).items()} if file.exists() else {}


def predecessor(run: Run, runs: Path) -> Path | None:
    """The checkpoints of the run that got furthest on this one's way, with another budget."""
    found = []
    for file in runs.glob(f"{run.name}-*/checkpoints/{RUN_FILE}"):
        updates = read_json(file)["training"]["updates"]
        twin = run.but(training=run.training.but(updates=updates))
        if twin.id in file.parts and twin != run and run.training.ignores_budget:
            found.append((newest_update(file.parent), file.parent))
    usable = [(update, folder) for update, folder in found if 0 < update < run.training.updates]
    return max(usable)[1] if usable else None
