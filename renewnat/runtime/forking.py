"""A forked process has none of its parent's threads, and would wait for them for ever."""

import ctypes
import os
from collections.abc import Callable
from threading import Lock
from typing import Any, Generic, TypeVar
from weakref import WeakSet

Value = TypeVar("Value")


def after_fork(action: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):  # Windows does not fork
        os.register_at_fork(after_in_child=action)


class PerProcess(Generic[Value]):
    """Something that owns threads. Each process makes its own, at its first use."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._value: Value | None = None
        self._making = Lock()
        _ALL.add(self)

    def get(self) -> Value:
        with self._making:
            if self._value is None:
                self._value = self._make()
            return self._value

    def abandon(self) -> None:
        # It must never be freed, not even at exit: its destructor joins its threads.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._value))
        self._value, self._making = None, Lock()


_ALL: WeakSet[PerProcess[Any]] = WeakSet()


def _abandon_all() -> None:
    for each in _ALL:
        each.abandon()


after_fork(_abandon_all)
