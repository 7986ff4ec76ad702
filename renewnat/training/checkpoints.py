"""Keeping the best checkpoints by validation BLEU, and averaging them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from renewnat.errors import RenewNATError
from renewnat.files import replacing, write_json
from renewnat.study.checkpoints import CURVE_FILE, curve

Weights = dict[str, NDArray[Any]]


def save_weights(weights: Weights, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_bytes(save(weights))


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
    save_weights(best.average(), output)
