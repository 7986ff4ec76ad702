"""Several cores, and several callers."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from renewnat import Translator
from renewnat.files import read_lines
from renewnat.runtime.machine import Machine


@pytest.fixture
def lines(text):
    return [*read_lines(text / "train.de")][:150]


@pytest.mark.parametrize("engine", ["native", "torch"])
def test_workers_give_the_same_lines_in_order(model_folder, lines, engine):
    one, three = (Translator.load(model_folder, engine, threads=1, workers=n) for n in (1, 3))
    assert three.translate(lines, batch_size=2) == one.translate(lines, batch_size=2)


@pytest.mark.parametrize("engine", ["native", "torch"])
def test_threads_can_share_a_translator(model_folder, lines, engine):
    shared, parts = Translator.load(model_folder, engine), [lines[n::4] for n in range(4)]
    with ThreadPoolExecutor(8) as pool:
        found = [*pool.map(shared.translate, parts)]
    assert found == [*map(Translator.load(model_folder, engine).translate, parts)]


@pytest.mark.parametrize("options", [[], ["--engine=torch", "--workers=2"]])
def test_a_pipe_that_stalls_after_a_full_block_gets_its_answers(model_folder, options):
    command = [Path(sys.executable).with_name("renewnat"), "translate", model_folder]
    command += [*options, "--batch-size=1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"Ein Hund rennt.\n" * 32)
        process.stdin.flush()
        assert len({process.stdout.readline() for _ in range(32)}) == 1
        process.stdin.close()
        assert process.stdout.read() == b""


def test_the_default_threads_follow_the_size_and_the_affinity():
    allowed = os.sched_getaffinity(0)
    assert Machine().threads_for(2_000_000) == 1 and Machine(threads=3).threads_for(1) == 3
    assert Machine(workers=1024).threads_for(10**9) == 1
    try:
        os.sched_setaffinity(0, [min(allowed)])
        assert Machine().threads_for(10**9) == 1
    finally:
        os.sched_setaffinity(0, allowed)
