"""The exception that users are meant to see, and the cause of any other."""

import re
from pathlib import Path

NO_GPU = (
    "The device is cuda, but torch finds no GPU. If nvidia-smi shows one, torch's build does not "
    "suit its driver: see 'Choosing a torch build' in docs/cluster.md. If not, use the device cpu."
)
# By a part of CUDA's message.
CUDA_ADVICE = {
    "cudaErrorUnsupportedPtxVersion": (
        "The GPU's driver is too old for CTranslate2, which needs driver 570 on an H100 or H200. "
        "Install that, or from driver 550 on, ctranslate2==4.6.2: see 'CTranslate2 on an H100' "
        "in docs/cluster.md."
    ),
    "no kernel image is available": (
        "This build has no code for the GPU: see 'Choosing a torch build' in docs/cluster.md."
    ),
}
# torch ends every CUDA error with these lines, whatever its cause.
CUDA_HINTS = "Search for `", "CUDA kernel errors might", "For debugging consider", "Compile with `"


class RenewNATError(Exception):
    """A problem that the user can fix. Its message names the cause, and is shown alone."""


class NotFiniteError(RenewNATError):
    def __str__(self) -> str:
        return (
            "The model computes values that are not finite, so its output would be garbage. "
            "Its weights are damaged, or its training has diverged. Train it again."
        )


def cause_of(error: Exception) -> str:
    """Another library's error comes on one line, with what to do about it if that is known."""
    if isinstance(error, RenewNATError):
        return str(error)
    lines = [line.strip() for line in str(error).splitlines() if not line.startswith(CUDA_HINTS)]
    cause = f"{type(error).__name__}: {' '.join(filter(None, lines))}".removesuffix(": ")
    for sign, advice in CUDA_ADVICE.items():
        if sign in cause:
            return f"{advice} ({cause})"
    return cause


def last_error(log: Path) -> str | None:
    """The cause that a failed job left in its log."""
    text = log.read_text(errors="replace") if log.exists() else ""
    return next(iter(re.findall("^Error: (.*)", text, re.MULTILINE)[::-1]), None)
