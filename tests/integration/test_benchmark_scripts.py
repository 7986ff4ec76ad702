"""Every script under benchmarks/ runs, at a small size. No time is judged here."""

import re
import subprocess
import sys

import pytest
from helpers import ROOT

MODEL = ROOT / "results/reference/student/model"
SCRIPTS = {
    "doubts.py": (["MODEL", "SENTENCES", "ENGLISH", "ENGLISH"], r"language: \d\.\d{3}\n"),
    "peak.py": (["MODEL", "SENTENCES"], r"\d+% of the peak"),
    "preparation.py": (["300", "1"], "300 pairs"),
    "spans.py": (["MODEL", "SENTENCES"], r"Kept: 20\n"),
    "streaming.py": (["MODEL", "SENTENCES", "100"], " 100 lines"),
}


@pytest.mark.parametrize("script", sorted(file.name for file in ROOT.glob("benchmarks/*.py")))
def test_it_runs(script, text):
    arguments, expected = SCRIPTS[script]
    files = {"MODEL": MODEL, "SENTENCES": text / "test.de", "ENGLISH": text / "test.en"}
    command = [sys.executable, ROOT / "benchmarks" / script, *(files.get(a, a) for a in arguments)]
    assert re.search(expected, subprocess.check_output(command, text=True))
