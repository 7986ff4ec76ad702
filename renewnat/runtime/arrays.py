"""Reading a model's safetensors files."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load

from renewnat.errors import RenewNATError


def arrays_in(content: bytes, what: str, names: Iterable[str] = ()) -> dict[str, NDArray[Any]]:
    """`names` must be among them."""
    try:
        arrays = load(content)
    except (
        SafetensorError,
        KeyError,
        ValueError,
    ) as error:  # a KeyError for a type without NumPy's
        raise RenewNATError(f"The file of the {what} is damaged: {error}") from None
    for name in names:
        if name not in arrays:
            raise RenewNATError(f"The file of the {what} is damaged: it lacks {name}.")
    return arrays
