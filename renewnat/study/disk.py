"""Naming a full disk, on which a job cannot even write why it failed."""

import errno
from pathlib import Path
from tempfile import TemporaryFile

NO_ROOM = errno.ENOSPC, errno.EDQUOT
PROBE = bytes(2**20)


def no_room(folder: Path) -> str:
    return (
        f"No space is left on the disk of {folder.resolve()}, or in its quota. Free some, for "
        "example with `renewnat clean`, and run the same command again."
    )


def full_disk(*folders: Path) -> str | None:
    """The message for the first of these folders that takes no more."""
    for folder in folders:
        try:
            with TemporaryFile(dir=folder) as file:
                file.write(PROBE)
        except OSError as error:
            if error.errno in NO_ROOM:
                return no_room(folder)
    return None
