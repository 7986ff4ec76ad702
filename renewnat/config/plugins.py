"""Plug-ins: a user's own Python files, which add to the registries of config/methods.py.

Only a config's `plugins` and the option --plugin lead here. No stored file ever does.
"""

import ast
import json
import os
import re
import sys
import traceback
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

from renewnat.config.addresses import map_texts
from renewnat.config.base import Settings
from renewnat.config.fingerprints import Outline, Reference, imported_modules, reached
from renewnat.config.ids import identify
from renewnat.config.methods import (
    BASE_MODELS,
    DECODING_RULES,
    DRAFT_LOSSES,
    STRATEGIES,
    BaseModel,
    DecodingRule,
    DraftLoss,
    Strategy,
)
from renewnat.config.old_formats import with_old_module_names
from renewnat.errors import RenewNATError

COPIES = "RENEWNAT_PLUGINS"  # for a workflow's jobs: each file's copy from when it started
REGISTRIES: dict[type, dict[str, Any]] = {  # by the kind of their entries
    BaseModel: BASE_MODELS,
    Strategy: STRATEGIES,
    DraftLoss: DRAFT_LOSSES,
    DecodingRule: DECODING_RULES,
}
# The fields of an entry that name code. Some must be a class of settings, of this kind.
NAMING_CODE: dict[type, dict[str, str | None]] = {
    BaseModel: {
        "model": None,
        "objective": None,
        "settings": "renewnat.config.models:OwnSettings",
        "search": "renewnat.runtime.search:Search",
    },
    Strategy: {"example": None, "options": "renewnat.config.base:Settings"},
    DraftLoss: {"function": None, "options": "renewnat.config.base:Settings"},
    DecodingRule: {"rule": "renewnat.runtime.rule:Rule"},
}
RESERVED = {"teacher", "transformer", "raw"}  # words of runs' names


class Origin(Settings):
    """Of a method that a plug-in has registered."""

    files: tuple[str, ...]  # by name, in the order in which they are loaded
    code: str  # a hash of all that the method can reach in them


class Plugin(NamedTuple):
    file: Path
    source: bytes
    outline: Outline
    files: tuple[str, ...]  # with those that it imports
    methods: dict[tuple[type, str], Origin]  # by the kind of entry and its name


LOADED: dict[str, Plugin] = {}  # by the module's name


def origin_of(kind: type, name: str | None) -> Origin | None:
    """None for a method of the package's own."""
    for plugin in LOADED.values():
        if name and (kind, name) in plugin.methods:
            return plugin.methods[kind, name]
    return None


def base_model_origin(name: str | None) -> Origin | None:
    return origin_of(BaseModel, name)


def load_for_job() -> None:
    load_all(map(Path, _copies()))


def load_all(files: Iterable[Path]) -> list[Plugin]:
    files = [file.expanduser() for file in files]
    names = [file.stem for file in files]
    for name in names:
        if names.count(name) > 1:
            raise RenewNATError(f"Two plug-ins are both the module {name}. Rename one.")
    return [_load(file) for file in files]


def unload(name: str) -> None:
    """With the plug-ins that import it."""
    for module, plugin in list(LOADED.items()):
        if f"{name}.py" in plugin.files:
            for kind, method in plugin.methods:
                del REGISTRIES[kind][method]
            del LOADED[module], sys.modules[module]


def _copies() -> dict[str, str]:
    return json.loads(os.environ.get(COPIES, "{}"))


def _load(file: Path) -> Plugin:
    name, read = file.stem, Path(_copies().get(str(file.absolute()), file))
    try:
        source = read.read_bytes()
    except OSError as error:
        problem = f"Cannot read the plug-in {file.absolute()}: {error.strerror}."
        raise RenewNATError(problem) from None
    if name in LOADED and LOADED[name].source == source:
        return LOADED[name]
    unload(name)
    _check_place(file)
    try:
        tree = ast.parse(source, read)
    except (SyntaxError, ValueError) as error:
        raise RenewNATError(f"{file} is not valid Python: {error}") from None
    files = (*_imported_plugins(file, tree), file.name)

    before = {kind: dict(registry) for kind, registry in REGISTRIES.items()}
    try:
        _run(file, read, tree)
        outlines = {each: plugin.outline for each, plugin in LOADED.items()}
        outlines[name] = Outline(tree, LOADED)
        methods = {}
        for kind, entries in before.items():
            for method, entry in _added(kind, entries).items():
                methods[kind, method] = Origin(files=files, code=_code(method, entry, outlines))
        _check_labels()
    except RenewNATError as error:
        for kind, registry in REGISTRIES.items():
            registry.clear()
            registry.update(before[kind])
        del sys.modules[name]
        raise RenewNATError(f"{file}: {error}") from None
    LOADED[name] = Plugin(file, source, outlines[name], files, methods)
    return LOADED[name]


def _check_place(file: Path) -> None:
    if file.suffix != ".py" or not file.stem.isidentifier():
        raise RenewNATError(f"{file}: name a plug-in like a module, such as my_idea.py.")
    if file.stem in sys.modules or _is_another_module(file):
        raise RenewNATError(f"{file}: Python has a module {file.stem} already. Rename the file.")
    for folder in file.resolve().parents:
        is_model = (folder / "config.json").exists() and (folder / "vocabulary.txt").exists()
        if is_model or (folder / "scores/study.json").exists():
            raise RenewNATError(
                f"{file} is in a model folder or a study's results, where no code is run. "
                "Read it, and copy it to a folder of your own."
            )


def _is_another_module(file: Path) -> bool:
    found = find_spec(file.stem)
    return bool(found and found.origin and Path(found.origin).resolve() != file.resolve())


def _imported_plugins(file: Path, tree: ast.Module) -> list[str]:
    """A file beside it that is no plug-in could be edited without changing any run's id."""
    files: list[str] = []
    for module in imported_modules(tree):
        beside = file.parent / module
        if module in LOADED:
            files += LOADED[module].files
        elif beside.with_suffix(".py").exists() and module != file.stem:
            raise RenewNATError(
                f"{file} imports {module}.py. Give that as a plug-in too, before it."
            )
        elif (beside / "__init__.py").exists() and module != "renewnat":
            raise RenewNATError(
                f"{file} imports the folder {module}. Give each file that it needs as a plug-in, "
                "before it, and import those."
            )
    return list(dict.fromkeys(files))


def _run(file: Path, read: Path, tree: ast.Module) -> None:
    """Not by importlib, whose cached bytecode can miss an edit within the same second."""
    module = sys.modules[file.stem] = ModuleType(file.stem)
    module.__file__ = str(file.absolute())  # a copy has no data files beside it
    try:
        exec(compile(tree, read, "exec"), module.__dict__)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == str(read)]
        raise RenewNATError(f"{''.join(lines[-1:])}{type(error).__name__}: {error}") from None


def _added(kind: type, before: dict[str, Any]) -> dict[str, Any]:
    registry = REGISTRIES[kind]
    for name, entry in before.items():
        if registry.get(name) is not entry:
            raise RenewNATError(f"{name!r} is registered already. Give yours another name.")
    added = {name: entry for name, entry in registry.items() if name not in before}
    for name, entry in added.items():
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", str(name)) or name in RESERVED:
            raise RenewNATError(f"{name!r} cannot name runs. Choose another, of letters and _.")
        if not isinstance(entry, kind):
            raise RenewNATError(f"the entry {name!r} should be a {kind.__name__}(...).")
        if getattr(entry, "in_paper", False):
            raise RenewNATError(f"{name!r} is not the paper's: leave out in_paper.")
    return added


def _check_labels() -> None:
    labels = [entry.label for entry in BASE_MODELS.values()]
    for label in labels:
        if labels.count(label) > 1:
            raise RenewNATError(f"two base models have the label {label!r}. Choose another.")


def _code(name: str, entry: Any, outlines: dict[str, Outline]) -> str:
    """What an entry names is looked up now, so that no mistake in it waits for the training."""
    values, roots = {}, []
    for field, value in entry._asdict().items():
        if field == "label" or value == entry._field_defaults.get(field, ...):
            continue
        if field in NAMING_CODE[type(entry)]:
            reference = _reference(f"{name}'s {field}", value)
            if kind := NAMING_CODE[type(entry)][field]:
                _check_settings(value, kind)
            roots.append(reference._replace(name=reference.name.partition(".")[0]))
            if reference.module in outlines:  # a renamed file is the same code
                value = reference.name
        values[field] = value
    code = map_texts([values, reached(outlines, roots)], with_old_module_names)
    return identify("code", *code)


def _check_settings(name: str, kind: str) -> None:
    settings = resolve_name(name)
    if not (isinstance(settings, type) and issubclass(settings, resolve_name(kind))):
        raise RenewNATError(f"make {name} a subclass of {kind.replace(':', '.')}.")
    for key, field in resolve_name(name).model_fields.items():
        if field.is_required():
            raise RenewNATError(f"give {name}'s {key} a default, for the rows that set none.")


def _reference(what: str, value: object) -> Reference:
    if not (isinstance(value, str) and value.count(":") == 1):
        raise RenewNATError(f'give {what} as the text "module:name", not {value!r}.')
    try:
        resolve_name(value)
    except (ImportError, AttributeError, ValueError) as error:
        raise RenewNATError(f"{what}, {value!r}, is not there: {error}.") from None
    return Reference(*value.split(":"))
