"""Reading a config's YAML so that a value which is meant as text keeps its spelling.

Snakemake parses the same files with PyYAML first, so we use that parser too. Words and dates are
text here, as in YAML 1.2, and each setting's type decides whether `no` or `3e5` is something else.
"""

import re
from collections.abc import Iterable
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


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: Any) -> Any:
        _check_structure(node)
        return super().construct_document(node)

    def construct_number(self, node: Any) -> Any:
        typed = node.value
        if ":" in typed:  # PyYAML would count 12:00:00 in seconds
            return typed
        number: TypedInt | TypedFloat
        if re.fullmatch(r"[-+]?[\d_]+", typed):  # and read 0400 in base 8
            number = TypedInt(typed.replace("_", ""))
        elif node.tag.endswith("int"):
            number = TypedInt(self.construct_yaml_int(node))
        else:
            number = TypedFloat(self.construct_yaml_float(node))
        number.typed = typed
        return number.real if str(number.real) == typed else number

    def construct_text(self, node: Any) -> str:
        """JSON escapes an emoji as two halves, which PyYAML would leave apart."""
        return self.construct_yaml_str(node).encode("utf-16", "surrogatepass").decode("utf-16")

    def construct_word(self, node: Any) -> bool | str:
        return {"true": True, "false": False}.get(node.value.lower(), node.value)

    def construct_date(self, node: Any) -> str:
        self.construct_yaml_timestamp(node)  # refuses 2025-02-30, on which Snakemake would crash
        return node.value


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_number)
_Loader.add_constructor("tag:yaml.org,2002:str", _Loader.construct_text)
_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_word)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_date)


def _check_structure(root: yaml.Node) -> None:
    """Refuses repeated keys, of which PyYAML would keep the last, and aliases that multiply."""
    waiting = [(root, 0)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            break
        if isinstance(node, yaml.MappingNode):
            _check_keys(node)
            waiting += [(value, depth + 1) for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(value, depth + 1) for value in node.value]
    raise RecursionError


def _check_keys(mapping: yaml.MappingNode) -> None:
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise RenewNATError(f"line {line}: a key must be a word, not a list or a mapping.")
        if key.value in lines and key.value != "<<":
            raise RenewNATError(
                f"{key.value!r} stands in lines {lines[key.value]} and {line}. Join the two."
            )
        lines[key.value] = line


def check_size(text: str, origin: str) -> None:
    """For text that another loader will read, if it is YAML at all."""
    try:
        yaml.load(text, _Loader)
    except RecursionError:
        raise RenewNATError(f"{origin} is nested too deeply.") from None
    except RenewNATError as error:
        raise RenewNATError(f"{origin}: {error}") from None
    except (yaml.YAMLError, ValueError):
        return


def _text_of(file: Path) -> str:
    text = file.read_text("utf-8-sig")
    return text.expandtabs() if file.suffix == ".json" else text  # YAML cannot indent with tabs


def read_overlay(file: Path) -> dict[str, Any]:
    try:
        overlay = yaml.load(_text_of(file), _Loader)
    except UnicodeDecodeError:
        raise RenewNATError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except RecursionError:
        raise RenewNATError(f"{file} is nested too deeply.") from None
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may hold a password
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}," if mark else ""
        message = f"{file}{place} is not valid YAML: {error.problem}."
        if re.search("[\t\N{NO-BREAK SPACE}]", _text_of(file)):
            message += " It has tabs or no-break spaces: replace them with plain spaces."
        raise RenewNATError(message) from None
    except yaml.YAMLError as error:
        raise RenewNATError(f"{file} is not valid YAML: {error}") from None
    except ValueError as error:
        raise RenewNATError(f"{file}: {error}. If it is meant as text, put it in quotes.") from None
    except RenewNATError as error:
        raise RenewNATError(f"{file}: {error}") from None
    if not isinstance(overlay, dict):
        raise RenewNATError(f"{file} should hold keys and values.")
    return overlay


def respelled(given: dict[str, Any], files: Iterable[Path]) -> dict[str, Any]:
    """A copy of what Snakemake has read from these files, with keys and values as we read them."""
    our_keys, our_values = {}, {}

    def compare(path: tuple[Any, ...], theirs: dict[Any, Any], ours: dict[Any, Any]) -> None:
        if len(theirs) != len(ours):
            raise RenewNATError("Snakemake reads keys like no and off as one. Put them in quotes.")
        for (key, value), (our_key, our_value) in zip(theirs.items(), ours.items(), strict=True):
            place = (*path, key)
            for start in range(len(place)):  # `given` may be any part of a file
                our_keys[place[start:]] = our_key
                our_values[place[start:], repr(value)] = our_value
            if isinstance(value, dict):
                compare(place, value, our_value)

    def copied(path: tuple[Any, ...], mapping: dict[Any, Any]) -> dict[Any, Any]:
        copy = {}
        for key, value in mapping.items():
            place = (*path, key)
            if isinstance(value, dict):
                copy[our_keys.get(place, key)] = copied(place, value)
            else:
                copy[our_keys.get(place, key)] = our_values.get((place, repr(value)), value)
        return copy

    for file in files:
        overlay = read_overlay(file)
        compare((), yaml.safe_load(_text_of(file)), overlay)
    return copied((), given)
