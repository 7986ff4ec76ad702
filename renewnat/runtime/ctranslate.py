"""What CTranslate2 needs of a GPU."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

import ctranslate2

from renewnat.errors import RenewNATError
from renewnat.runtime.machine import CUBLAS_LIBRARIES

CUBLAS = "libcublas.so.12"


def compute_type(device: str, wanted: str) -> str:
    """It refuses float16 below compute capability 7.0, and int8 below 6.1."""
    return wanted if wanted in ctranslate2.get_supported_compute_types(device) else "float32"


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
