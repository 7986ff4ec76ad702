"""The checkpoints that training resumes from."""

import shutil
import zipfile
from io import BytesIO
from pathlib import Path
from typing import Any

import torch

from renewnat.files import replacing
from renewnat.study.checkpoints import CURVE_FILE, lock, newest_update, saved_updates, state_file


def save_state(state: dict[str, Any], checkpoints: Path, update: int) -> None:
    """The one before it stays, in case this one is damaged."""
    content = BytesIO()  # writing to a file, torch would report a full disk as a bug of its own
    torch.save(state, content)
    with replacing(state_file(checkpoints, update)) as partial:
        partial.write_bytes(content.getbuffer())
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


def take_over(earlier: Path, checkpoints: Path, updates: int) -> None:
    """Copy another run's progress. Its state comes last, as that marks the copy as done."""
    with lock(earlier):
        if newest_update(earlier) >= updates:  # it was still running, and went past this budget
            return
        print(f"Continuing from {earlier}.", flush=True)
        states = [state_file(earlier, update) for update in saved_updates(earlier)]
        for file in [*earlier.glob("weights-*"), *earlier.glob(CURVE_FILE), *states]:
            with replacing(checkpoints / file.name) as partial:
                shutil.copyfile(file, partial)


def _whole(state: Path) -> bool:
    try:
        with zipfile.ZipFile(state) as archive:
            return archive.testzip() is None
    except zipfile.BadZipFile:
        return False
