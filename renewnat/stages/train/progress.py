"""Telling how a training goes: in its log, for `renewnat status`, and for TensorBoard."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from torch.utils.tensorboard import SummaryWriter

from renewnat.files import read_json, write_json
from renewnat.stages.train.checkpoints import PROGRESS_FILE, record_outputs
from renewnat.stages.train.validation import OUTPUTS

INTERVAL = 10  # seconds


class Hardware(NamedTuple):
    name: str
    gpus: int
    threads: int


class Progress:
    def __init__(self, checkpoints: Path, update: int, hardware: Hardware) -> None:
        self.file, self.hardware = checkpoints / PROGRESS_FILE, hardware
        # Of earlier attempts. Earlier releases counted none, so their runs' stay unknown.
        self.spent = read_json(self.file).get("spent") if self.file.exists() else None
        if not (self.spent or update):
            self.spent = {"hours": 0, "gpu_hours": 0, "core_hours": 0}
        # purge_step hides what a killed job logged after its last save.
        self.board = SummaryWriter(checkpoints.parent / "tensorboard", purge_step=update + 1)
        self.first_update, self.tokens = update, 0
        self.started = self.reported = time.monotonic()

    def due(self) -> bool:
        return time.monotonic() - self.reported >= INTERVAL

    def trained(self, update: int, values: dict[str, float]) -> None:
        """Speeds are means since the job started, with validation and saving included."""
        self.reported = time.monotonic()
        seconds = self.reported - self.started
        speed = {
            "tokens_per_second": self.tokens / seconds,
            "seconds_per_update": seconds / (update - self.first_update),
        }
        name, gpus, threads = self.hardware
        record: dict[str, Any] = {"update": update, "hardware": name}
        record |= {"gpus": gpus, "threads": threads}
        if self.spent:
            units = {"hours": 1, "gpu_hours": gpus, "core_hours": threads}
            record["spent"] = {
                key: self.spent[key] + n * seconds / 3600 for key, n in units.items()
            }
        write_json(self.file, record | speed)
        self._log("train", update, values | speed)

    def validated(self, update: int, bleu: float, by_name: dict[str, float]) -> None:
        """`by_name` has a NAT model's scores. `bleu` ranks the checkpoint."""
        values = {"bleu": bleu}
        if by_name:
            record_outputs(self.file.parent, update, by_name)
        for name, score in by_name.items():
            values[f"{name}_bleu" if name in OUTPUTS else name] = score
        self._log("valid", update, values)

    def show(self, update: int, samples: list[dict[str, str]]) -> None:
        for number, sample in enumerate(samples, start=1):
            # The indent makes TensorBoard show it as plain text, not as Markdown.
            text = "\n".join(f"    {name + ':':<11}{line}" for name, line in sample.items())
            print(f"Sample {number}\n{text}", flush=True)
            self.board.add_text(f"valid/sample {number}", text, update)
        self.board.flush()

    def _log(self, part: str, update: int, values: dict[str, float]) -> None:
        numbers = ", ".join(f"{name} {value:.5g}" for name, value in values.items())
        print(f"{time.strftime('%F %T')} update {update}, {part}: {numbers}", flush=True)
        for name, value in values.items():
            self.board.add_scalar(f"{part}/{name}", value, update)
        self.board.flush()
