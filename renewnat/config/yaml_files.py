"""Reading YAML without its surprises: repeated keys, octal numbers, and aliases that multiply."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from renewnat.errors import RenewNATError

MAX_VALUES = 100_000  # of one file, with its aliases written out
MAX_DEPTH = 50


class AsTyped:
    """A number that remembers its spelling, for the settings that are text: `account: 0123`."""

    typed: str

    def __str__(self) -> str:
        return self.typed


class TypedInt(AsTyped, int):
    pass


class TypedFloat(AsTyped, float):
    pass


def as_typed(number: float, typed: str) -> Any:
    if str(number) == typed:
        return number
    kept = TypedInt(number) if isinstance(number, int) else TypedFloat(number)
    kept.typed = typed
    return kept


class StrictLoader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML would keep only the last use of a key."""
        node, lines = super().compose_mapping_node(anchor), dict[str, int]()
        for key, _ in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise RenewNATError(f"line {line}: a key must be a word, not a list or a mapping.")
            if key.value in lines and key.value != "<<":
                raise RenewNATError(
                    f"{key.value!r} stands in lines {lines[key.value]} and {line}. Join the two."
                )
            lines[key.value] = line
        return node

    def construct_document(self, node: Any) -> Any:
        _refuse_endless(node)
        return super().construct_document(node)

    def construct_number(self, node: Any) -> Any:
        typed = node.value
        if ":" in typed:  # YAML would count 12:00:00 in seconds
            return typed
        if re.fullmatch(r"[-+]?[\d_]+", typed):  # and read 0400 in base 8
            return as_typed(int(typed.replace("_", "")), typed)
        if node.tag.endswith("int"):
            return as_typed(self.construct_yaml_int(node), typed)
        return as_typed(self.construct_yaml_float(node), typed)


StrictLoader.add_constructor("tag:yaml.org,2002:int", StrictLoader.construct_number)
StrictLoader.add_constructor("tag:yaml.org,2002:float", StrictLoader.construct_number)


def _refuse_endless(root: yaml.Node) -> None:
    waiting = [(root, 0)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            break
        if isinstance(node, yaml.MappingNode):
            waiting += [(value, depth + 1) for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(value, depth + 1) for value in node.value]
    raise RecursionError


def check_size(text: str, origin: str) -> None:
    """For text that another loader will read, if it is YAML at all."""
    try:
        yaml.load(text, StrictLoader)
    except RecursionError:
        raise RenewNATError(f"{origin} is nested too deeply.") from None
    except RenewNATError as error:
        raise RenewNATError(f"{origin}: {error}") from None
    except (yaml.YAMLError, ValueError):
        return


def read_overlay(file: Path) -> dict[str, Any]:
    try:
        overlay = yaml.load(file.read_text("utf-8-sig"), StrictLoader)
    except UnicodeDecodeError:
        raise RenewNATError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except RecursionError:
        raise RenewNATError(f"{file} is nested too deeply.") from None
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may hold a password
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}," if mark else ""
        raise RenewNATError(f"{file}{place} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise RenewNATError(f"{file} is not valid YAML: {error}") from None
    except ValueError as error:
        raise RenewNATError(f"{file}: {error}. If it is meant as text, put it in quotes.") from None
    except RenewNATError as error:
        raise RenewNATError(f"{file}: {error}") from None
    if not isinstance(overlay, dict):
        raise RenewNATError(f"{file} should hold keys and values.")
    return overlay


def respelled(content: dict[str, Any], overlays: list[dict[str, Any]]) -> dict[str, Any]:
    """A copy of what another loader has read from these files, with the numbers as typed."""
    typed = {}
    for key, value in _values(overlays):
        if isinstance(value, AsTyped):
            typed[key, repr(yaml.safe_load(value.typed))] = value

    def copied(key: object, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: copied(name, each) for name, each in value.items()}
        if isinstance(value, list):
            return [copied(key, each) for each in value]
        return typed.get((key, repr(value)), value)

    return copied(None, content)


def _values(content: Any, key: object = None) -> Iterator[tuple[object, Any]]:
    """Each with the nearest key above it."""
    if isinstance(content, dict):
        for name, each in content.items():
            yield from _values(each, name)
    elif isinstance(content, list):
        for each in content:
            yield from _values(each, key)
    else:
        yield key, content
