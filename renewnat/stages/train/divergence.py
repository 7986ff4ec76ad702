"""A run that has diverged would do so again from the same save, on the same machine."""

from pathlib import Path

from renewnat.config.base import Settings
from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json
from renewnat.stages.train.checkpoints import curve, newest_update

DIVERGED_FILE = "diverged.json"


class DivergedError(Exception):
    def __init__(self, update: int) -> None:
        self.update = update


class Attempt(Settings):
    run_id: str
    checkpoints: Path
    machine: str  # all that steers its rounding
    could_use_bfloat16: bool

    def note(self, update: int) -> None:
        record = {"near": update, "saved": newest_update(self.checkpoints), "on": self.machine}
        write_json(self.checkpoints / DIVERGED_FILE, record)

    def refuse_if_diverged(self) -> None:
        file, saved = self.checkpoints / DIVERGED_FILE, newest_update(self.checkpoints)
        record = read_json(file) if file.exists() else {}
        if (record.get("saved"), record.get("on")) != (saved, self.machine):
            return
        ways = [f"The loss diverged near update {record['near']:,}."]
        if self.could_use_bfloat16:
            ways.append(f"Set bfloat16 to true, and it goes on from update {saved:,} in that.")
        if curve(self.checkpoints):
            ways.append(f"`renewnat finish {self.run_id}` keeps its best checkpoints.")
        ways.append("A lower learning_rate or a longer warmup trains it anew.")
        ways.append(f"To try the same again, delete {file}.")
        raise RenewNATError(" ".join(ways))
