"""A run's checkpoints: the states that it resumes from, and the best weights, which are averaged.

Nothing here imports torch, so that a status is quick.
"""

import shutil
import zipfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from renewnat.config.runs import Run
from renewnat.errors import RenewNATError
from renewnat.files import read_json, replacing, write_json
from renewnat.stages.evaluate.records import provenance
from renewnat.text.segmenter import check_vocabulary, vocabulary_hash

RUN_FILE = "run.json"
PROGRESS_FILE = "progress.json"
CURVE_FILE = "validation.json"
OUTPUTS_FILE = "outputs.json"
VOCABULARY_FILE = "vocabulary.json"
SOFTWARE_FILE = "software.json"
FINISH_FILE = "finish"  # `renewnat finish` leaves it

Weights = dict[str, NDArray[Any]]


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


def curve_until(checkpoints: Path, last: int) -> dict[int, float]:
    """Without the validations that a killed job made after its last save."""
    return {update: bleu for update, bleu in curve(checkpoints).items() if update <= last}


def output_curves(checkpoints: Path) -> dict[int, dict[str, float]]:
    """Of a NAT run, by update: the validation BLEU of each output, and the diagnostics."""
    file = checkpoints / OUTPUTS_FILE
    return {int(update): each for update, each in read_json(file).items()} if file.exists() else {}


def record_outputs(checkpoints: Path, update: int, by_name: dict[str, float]) -> None:
    earlier = {u: scores for u, scores in output_curves(checkpoints).items() if u < update}
    write_json(checkpoints / OUTPUTS_FILE, earlier | {update: by_name})


def record_software(checkpoints: Path) -> None:
    """A run may resume after an update of the package, so it keeps all that have trained it."""
    file = checkpoints / SOFTWARE_FILE
    used = read_json(file) if file.exists() else []
    if not used and newest_update(checkpoints):
        used.append(None)  # it began before this was recorded
    if provenance() not in used:
        write_json(file, [*used, provenance()])


def ask_to_finish(checkpoints: Path) -> None:
    (checkpoints / FINISH_FILE).touch()


def is_asked_to_finish(checkpoints: Path) -> bool:
    return (checkpoints / FINISH_FILE).exists()


def conclude(checkpoints: Path, count: int, output: Path, hardware: str | None = None) -> None:
    """Writes the record of a finished training, which averages its `count` best checkpoints."""
    keep_newest(checkpoints, 1)
    scores, file = curve(checkpoints), checkpoints / PROGRESS_FILE
    progress = read_json(file) if file.exists() else {}
    record = {
        "bleu": scores,
        "averaged": BestCheckpoints(checkpoints, count).best(),
        "updates": max([newest_update(checkpoints), *scores]),
        "hardware": progress.get("hardware") or hardware or "not recorded",
    }
    if outputs := output_curves(checkpoints):
        record["outputs"] = outputs
    if (checkpoints / SOFTWARE_FILE).exists():
        record["software"] = read_json(checkpoints / SOFTWARE_FILE)
    if "spent" in progress:
        record["spent"] = progress["spent"]
    write_json(output, record)


def _vocabulary(checkpoints: Path) -> dict[str, str]:
    file = checkpoints / VOCABULARY_FILE
    return read_json(file) if file.exists() else {}


def tie_to_vocabulary(checkpoints: Path, subwords: Path) -> None:
    if newest_update(checkpoints):
        check_vocabulary(subwords, _vocabulary(checkpoints).get("vocabulary_hash"), checkpoints)
    write_json(checkpoints / VOCABULARY_FILE, {"vocabulary_hash": vocabulary_hash(subwords)})


def predecessor(run: Run, namesakes: Iterable[Path]) -> Path | None:
    """Of these checkpoints, those that got furthest on this run's way, with another budget."""
    found = []
    for folder in namesakes:
        updates = read_json(folder / RUN_FILE)["training"]["updates"]
        twin = run.but(training=run.training.but(updates=updates))
        if twin.id in folder.parts and twin != run and run.training.ignores_budget:
            found.append((newest_update(folder), folder))
    usable = [(update, folder) for update, folder in found if 0 < update < run.training.updates]
    return max(usable)[1] if usable else None


def save_state(state: bytes | memoryview, checkpoints: Path, update: int) -> None:
    """The one before it stays, in case this one is damaged."""
    with replacing(state_file(checkpoints, update)) as partial:
        partial.write_bytes(state)
    keep_newest(checkpoints, 2)


def keep_newest(checkpoints: Path, count: int) -> None:
    for update in saved_updates(checkpoints)[:-count]:
        state_file(checkpoints, update).unlink()


def discard_damaged(checkpoints: Path) -> None:
    """Until the newest state is whole. Also what a killed job was writing."""
    for partial in checkpoints.glob(".*.partial"):
        partial.unlink()
    for update in reversed(saved_updates(checkpoints)):
        file = state_file(checkpoints, update)
        if _whole(file):
            return
        print(f"{file} is damaged. Training goes back to the save before it.", flush=True)
        file.replace(checkpoints / "damaged.pt")


def continue_from(earlier: Path, checkpoints: Path, updates: int) -> None:
    """Copy another run's progress. Its state comes last, as that marks the copy as done."""
    with lock(earlier):
        if newest_update(earlier) >= updates:  # it was still running, and went past this budget
            return
        print(f"Continuing from {earlier}.", flush=True)
        states = [state_file(earlier, update) for update in saved_updates(earlier)]
        names = "weights-*", CURVE_FILE, OUTPUTS_FILE, VOCABULARY_FILE, PROGRESS_FILE, SOFTWARE_FILE
        others = (earlier.glob(name) for name in names)
        for file in chain(*others, states):
            with replacing(checkpoints / file.name) as partial:
                shutil.copyfile(file, partial)


def _whole(state: Path) -> bool:
    try:
        with zipfile.ZipFile(state) as archive:
            return archive.testzip() is None
    except zipfile.BadZipFile:
        return False


def save_weights(weights: Weights, path: Path, metadata: dict[str, str] | None = None) -> None:
    with replacing(path) as partial:
        partial.write_bytes(save(weights, metadata or None))


class BestCheckpoints:
    """fairseq's own --keep-best-checkpoints misses some of the best, so this replaces it."""

    def __init__(self, folder: Path, count: int) -> None:
        self.folder = folder
        self.count = count

    def record(self, update: int, bleu: float, weights: Weights) -> None:
        # A kill can make training repeat this update, with another score. So a checkpoint
        # displaces an older one only at the next validation, when it can no longer change.
        earlier = {u: score for u, score in curve(self.folder).items() if u < update}
        save_weights(weights, self._file(update))
        write_json(self.folder / CURVE_FILE, {**earlier, update: bleu})
        kept = {self._file(u) for u in (*self._best(earlier), update)}
        for file in set(self.folder.glob("weights-*.safetensors")) - kept:
            file.unlink()

    def best(self) -> list[int]:
        return self._best(curve(self.folder))

    def average(self) -> Weights:
        updates = self.best()
        if not updates:
            raise RenewNATError(f"{self.folder} has no checkpoint. Delete its run to train anew.")
        total: Weights = {}
        for update in updates:
            for name, tensor in load_file(self._file(update)).items():
                total[name] = total.get(name, 0) + tensor.astype(np.float64)
        return {name: (tensor / len(updates)).astype(np.float32) for name, tensor in total.items()}

    def _best(self, bleu: dict[int, float]) -> list[int]:
        """Of equal scores, the later wins. Going back two saves can bring up a deleted one."""
        kept = (update for update in bleu if self._file(update).exists())
        return sorted(sorted(kept, key=lambda update: (bleu[update], update))[-self.count :])

    def _file(self, update: int) -> Path:
        return self.folder / f"weights-{update}.safetensors"


def average(checkpoints: Path, count: int, output: Path) -> None:
    best = BestCheckpoints(checkpoints, count)
    print("Averaging the updates", best.best())
    save_weights(best.average(), output, _vocabulary(checkpoints))
