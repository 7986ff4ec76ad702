"""Imports run downward only."""

import ast
import re

from helpers import ROOT

PACKAGE = ROOT / "renewnat"
LAYERS = [
    "__init__",
    "cli",
    "study",
    "stages",
    "model",
    "runtime",
    "text",
    "config",
    "files",
    "errors",
]
DEPTH = {name: depth for depth, name in enumerate(LAYERS)}
SOURCES = {
    file.relative_to(PACKAGE).with_suffix(""): ast.parse(file.read_text())
    for file in PACKAGE.rglob("*.py")
}


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_no_module_imports_from_a_layer_above_it():
    upwards = [
        (str(module), name)
        for module, tree in SOURCES.items()
        for name in imports(tree)
        if name[0] == "renewnat" and DEPTH[name[1]] < DEPTH[module.parts[0]]
    ]
    assert upwards == []


def test_only_one_folder_imports_fairseq():
    users = {
        str(module.parent)
        for module, tree in SOURCES.items()
        if any(name[0].startswith("fairseq") for name in imports(tree))
    }
    assert users == {"stages/train/in_fairseq"}


def test_only_a_base_models_files_the_registry_and_the_readers_of_old_formats_name_it():
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html"), *ROOT.glob("rules/**/*.smk")]
    pattern = re.compile(r"\b(ctc|dat|cmlm)\b|blank_|\.blanks?\b", re.IGNORECASE)
    naming = {
        str(file.relative_to(ROOT))
        for file in files
        if pattern.search(file.read_text()) and file.parent.name not in ("ctc", "dat", "cmlm")
    }
    allowed = "config/methods.py", "config/old_formats.py"
    assert naming == {f"renewnat/{name}" for name in allowed}


def test_only_the_layout_knows_paths_in_work():
    files = [*PACKAGE.rglob("*.py"), *ROOT.glob("rules/**/*.smk"), ROOT / "Snakefile"]
    knowing = [file.name for file in files if re.search(r"[\"']work[\"'/]", file.read_text())]
    assert knowing == ["layout.py"]
