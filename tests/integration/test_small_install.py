"""The install for translating of docs/translating.md, in a fresh environment."""

import os
import re
import subprocess
import sys

import pytest
from helpers import BASE_MODELS, ROOT, make_model_folder

from renewnat import Translator

STORED = ROOT / "tests/fixtures/v1/model"


def install(venv, *arguments, **environment):
    command = [sys.executable, "-m", "uv", "pip", "install", "--python", venv / "bin/python"]
    command += ["--quiet", "--compile-bytecode"]  # as pip does
    subprocess.run([*command, *arguments], check=True, env=os.environ | environment)


def translate(venv, *arguments):
    command = [venv / "bin/renewnat", "translate", *arguments]
    return subprocess.run(command, input="Hund\n", capture_output=True, text=True)


@pytest.fixture(scope="module")
def light(tmp_path_factory, wheel):
    venv = tmp_path_factory.mktemp("light")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install(venv, "--requirement", ROOT / "envs/translate.txt")
    install(venv, "--no-deps", wheel)
    return venv


def test_the_small_install_is_under_170_mb_and_has_no_torch(light):
    files = [file for file in (light / "lib").rglob("*") if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 170e6
    assert "needs torch" in translate(light, STORED, "--engine=torch").stderr
    result = subprocess.run([light / "bin/renewnat", "plan"], capture_output=True)
    assert b"pip install ." in result.stderr and b"Traceback" not in result.stderr


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_the_small_install_translates_with_every_base_model(light, subwords, tmp_path, base_model):
    model = make_model_folder(tmp_path, subwords, base_model)
    output = translate(light, model).stdout
    assert output.splitlines() == Translator.load(model, "native").translate(["Hund"])


@pytest.mark.parametrize("compiler", ["no-such-compiler", "false"])
def test_without_a_working_compiler_translate_says_what_to_install(light, tmp_path, compiler):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    install(tmp_path, "--no-deps", "--refresh-package=renewnat", ROOT, CXX=compiler)
    (site,) = tmp_path.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(str(next(light.glob("lib/*/site-packages"))))
    message = translate(tmp_path, STORED).stderr
    assert "without a C++17 compiler" in message and "pip install torch" in message


def test_the_light_pins_are_the_workflows():
    light, full = ((ROOT / f"envs/{name}.txt").read_text() for name in ("translate", "workflow"))
    assert set(re.findall(r"^\w.*", light, re.M)) < set(full.splitlines())
