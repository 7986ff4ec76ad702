"""A variant's `sweep`: the candidates that it lists, and the one that validation chooses.

A candidate's name is that of its sweep, a dot, and a hash of its values. A row that depends on
sweeps exists once for each candidate, and `when` names those that must win for it to count.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from itertools import product
from typing import Any

from renewnat.config.ids import digest
from renewnat.config.manifest import Row

Values = dict[str, Any]  # by a key such as training.learning_rate

SWEPT = "network", "training", "settings", "decoding"
MAX_CANDIDATES = 200
NUMBER = re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")


def combinations(sweep: Mapping[str, Sequence[Any]]) -> list[Values]:
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]


def with_values(settings: dict[str, Any], values: Values) -> dict[str, Any]:
    changed = deepcopy(settings)
    for key, value in values.items():
        *parents, last = key.split(".")
        place = changed
        for parent in parents:
            if not isinstance(place.get(parent), dict):
                place[parent] = {}
            place = place[parent]
        place[last] = value
    return changed


def short_hash(values: Values) -> str:
    """The same however a number is spelt. YAML reads 1e-3 as text."""
    plain = {}
    for key, value in values.items():
        plain[key] = float(value) if NUMBER.fullmatch(str(value)) else value
    return digest(plain)[:6]


def in_words(values: Values) -> str:
    return ", ".join(f"{key} {value}" for key, value in values.items())


def sweep_of(candidate: str) -> str:
    return candidate.rpartition(".")[0]


def counts(row: Row, winners: Collection[str]) -> bool:
    return all(candidate in winners for candidate in row.when)


def competing(candidates: Sequence[Row], winners: Collection[str]) -> list[Row]:
    """A sweep that starts from another sweep has only the candidates of that one's winner."""
    return [row for row in candidates if all(earlier in winners for earlier in row.when[:-1])]


def winner(candidates: Sequence[Row], score: Callable[[Row], float]) -> str:
    """Of equal scores, the one that is listed first."""
    return max(candidates, key=score).when[-1]
