"""What CTranslate2 needs of a GPU."""

import ctypes
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import ctranslate2

from renewnat.errors import NotFiniteError, RenewNATError
from renewnat.runtime.machine import CUBLAS_LIBRARIES

CUBLAS = "libcublas.so.12"
LOWEST_SCORE = -1e20  # on a GPU, its search turns a NaN into the lowest finite number


def compute_type(device: str, wanted: str) -> str:
    """It refuses bfloat16 below compute capability 8.0, and int8 below 6.1.

    float16 is no stand-in: its range does not hold a model that was trained in bfloat16 or fp32.
    """
    return wanted if wanted in ctranslate2.get_supported_compute_types(device) else "float32"


def check_finite(scores: Iterable[float]) -> None:
    """Without a word, CTranslate2 would write any token that a NaN points to."""
    if not all(score > LOWEST_SCORE for score in scores):
        raise NotFiniteError


def load_cublas() -> None:
    """CTranslate2 asks for it by name, and so would not find the one that pip has installed."""
    installed = [str(Path(folder, CUBLAS_LIBRARIES, CUBLAS)) for folder in sys.path]
    for library in (CUBLAS, *installed):
        with suppress(OSError):
            ctypes.CDLL(library)
            return
    raise RenewNATError(
        "On a GPU, a Transformer needs CUDA 12's cuBLAS: pip install nvidia-cublas-cu12."
    )
