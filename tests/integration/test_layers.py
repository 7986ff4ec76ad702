"""Imports run downward only, and translating needs little."""

import ast
import re
import subprocess
import sys

import pytest
from helpers import BASE_MODELS, ROOT, make_model_folder

from renewnat import Translator

PACKAGE = ROOT / "renewnat"
LAYERS = [
    ["__init__", "cli", "launch", "job"],
    ["bench", "report", "cluster", "commands", "patches"],
    ["study"],
    ["layout", "calls"],
    ["fairseq_plugin"],
    ["training", "distill", "evaluation"],
    ["export", "data"],
    ["model", "methods"],
    ["runtime"],
    ["text"],
    ["config"],
    ["files", "environments", "disk"],
    ["errors"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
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


def test_only_the_plugin_imports_fairseq():
    users = {
        module.parts[0]
        for module, tree in SOURCES.items()
        if any(name[0].startswith("fairseq") for name in imports(tree))
    }
    assert users == {"fairseq_plugin"}


def test_only_a_base_models_files_the_registry_and_the_readers_of_old_formats_name_it():
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html"), *ROOT.glob("rules/*")]
    pattern = re.compile(r"\b(ctc|dat|cmlm)\b|blank_|\.blanks?\b", re.IGNORECASE)
    naming = {
        str(file.relative_to(ROOT))
        for file in files
        if pattern.search(file.read_text()) and "methods" not in file.parts
    }
    allowed = "config/methods.py", "config/version1.py", "report/version1.py"
    assert naming == {f"renewnat/{name}" for name in allowed}


def test_only_the_layout_knows_paths_in_work():
    files = [*PACKAGE.rglob("*.py"), *ROOT.glob("rules/*"), ROOT / "Snakefile"]
    knowing = [file.name for file in files if re.search(r"[\"']work[\"'/]", file.read_text())]
    assert knowing == ["layout.py"]


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    """The install of docs/translating.md, in a fresh environment."""
    venv = tmp_path_factory.mktemp("light")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install = [sys.executable, "-m", "uv", "pip", "install", "--python", venv / "bin/python"]
    install += ["--quiet", "--compile-bytecode"]  # as pip does
    subprocess.run([*install, "--requirement", ROOT / "envs/translate.txt"], check=True)
    subprocess.run([*install, "--no-deps", ROOT], check=True)
    return venv


def test_the_install_for_translating_is_under_250_mb_and_has_no_torch(light):
    files = [file for file in (light / "lib").rglob("*") if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 250e6
    command = [light / "bin/renewnat", "translate", ROOT / "tests/fixtures/v1/model"]
    result = subprocess.run([*command, "--engine=torch"], input=b"", capture_output=True)
    assert b"needs torch" in result.stderr
    result = subprocess.run([light / "bin/renewnat", "plan"], capture_output=True)
    assert b"pip install ." in result.stderr and b"Traceback" not in result.stderr


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_it_translates_with_every_base_model_and_needs_no_engine(
    light, subwords, tmp_path, base_model
):
    model = make_model_folder(tmp_path, subwords, base_model)
    output = subprocess.check_output([light / "bin/renewnat", "translate", model], input=b"Hund\n")
    assert output.decode().splitlines() == Translator.load(model, "onnx").translate(["Hund"])


def test_where_torch_is_installed_it_stays_the_default(model_folder):
    assert type(Translator.load(model_folder).engine).__name__ == "TorchEngine"


def test_the_light_pins_are_the_workflows():
    light, full = ((ROOT / f"envs/{name}.txt").read_text() for name in ("translate", "workflow"))
    assert set(re.findall(r"^\w.*", light, re.M)) < set(full.splitlines())
