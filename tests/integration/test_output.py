"""Where `renewnat translate` writes, and what it leaves behind."""

import subprocess
import sys
from pathlib import Path

import pytest
from helpers import renewnat, wait_for

from renewnat import Translator


def test_a_dash_is_the_standard_stream(model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = "--engine=native", "--input", "-", "--output", "-", "--trusted"
    result = renewnat("translate", model_folder, *options, stdin=b"WEBVTT\n")
    expected = Translator.load(model_folder, "native").translate(["WEBVTT"])
    assert result.stdout.decode().splitlines() == expected and not [*tmp_path.iterdir()]


def test_a_terminated_run_leaves_the_old_file_and_nothing_else(model_folder, tmp_path):
    (tmp_path / "out").write_text("old")
    command = [Path(sys.executable).with_name("renewnat"), "translate", model_folder]
    command += ["--engine=native", "--output", tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        wait_for(lambda: [*tmp_path.glob(".*.partial")], process)
        process.terminate()
        assert process.wait() == 143
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out": "old"}


@pytest.mark.parametrize(
    "arguments",
    ["--input a --output a", "--input a --output link", "--output a < a", "--input a >> a"],
)
def test_writing_over_the_input_is_refused(model_folder, tmp_path, arguments):
    (tmp_path / "a").write_text("Ein Hund rennt.\n")
    (tmp_path / "link").symlink_to("a")
    command = ["bash", "-c", f'"$0" translate "$1" {arguments}']
    command += [Path(sys.executable).with_name("renewnat"), model_folder]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and "the same file" in result.stderr
    assert (tmp_path / "a").read_text() == "Ein Hund rennt.\n"
