"""The one exception that users are meant to see."""

import re
from pathlib import Path

NO_GPU = (
    "The device is cuda, but torch finds no GPU. If nvidia-smi shows one, torch's build does not "
    "suit its driver: see 'Choosing a torch build' in docs/cluster.md. If not, use the device cpu."
)


class RenewNATError(Exception):
    """A problem that the user can fix. Its message names the cause, and is shown alone."""


def last_error(log: Path) -> str | None:
    """The cause that a failed job left in its log."""
    text = log.read_text(errors="replace") if log.exists() else ""
    return next(iter(re.findall("^Error: (.*)", text, re.MULTILINE)[::-1]), None)
