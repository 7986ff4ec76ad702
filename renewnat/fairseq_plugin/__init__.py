"""The only importer of fairseq. Importing this package makes fairseq 0.12.2 importable."""

import dataclasses
from typing import Any
from unittest.mock import patch

_dataclass = dataclasses.dataclass


def _hashable_dataclass(cls: Any = None, /, **options: Any) -> Any:
    """fairseq and hydra use dataclass instances as defaults. Python 3.11 wants those hashable."""
    if cls is None:
        return lambda cls: _hashable_dataclass(cls, **options)
    cls = _dataclass(cls, **options)
    if cls.__hash__ is None and cls.__module__.startswith(("fairseq", "hydra")):
        cls.__hash__ = object.__hash__
    return cls


with patch("dataclasses.dataclass", _hashable_dataclass):
    import fairseq  # noqa: F401
