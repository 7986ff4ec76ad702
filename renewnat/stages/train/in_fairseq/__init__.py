"""The only importer of fairseq. Importing this package makes fairseq 0.12.2 importable."""

import dataclasses
from importlib.machinery import FileFinder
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


def _find_module(finder: FileFinder, name: str) -> Any:
    """hydra finds its plug-ins by this method, which Python 3.12 has dropped."""
    spec = finder.find_spec(name)
    return spec.loader if spec else None


with patch("dataclasses.dataclass", _hashable_dataclass):
    import fairseq  # noqa: F401
    from hydra.core.plugins import Plugins

with patch.object(FileFinder, "find_module", _find_module, create=True):
    Plugins.instance()  # it looks only once
