"""Every script under benchmarks/ runs, at a small size. No time is judged here."""

import re
import subprocess
import sys
from zipfile import ZipFile

import pytest
from helpers import DATA, ROOT, needs_data

from renewnat.files import read_lines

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


def test_each_name_is_asked_for_and_a_negation_counts_where_both_sides_have_one(tmp_path):
    german, english = tmp_path / "de", tmp_path / "en"
    german.write_text("Tom singt nicht.\n" + "Kein Hund rennt.\n" * 4)
    english.write_text("Tom isn't singing.\n" + "A dog sits.\n" * 4)
    command = [sys.executable, ROOT / "benchmarks/doubts.py", MODEL, german, english, english]
    printed = subprocess.check_output(command, text=True)
    assert re.match(r"Negations kept: \d of 1\nNames kept: \d+ of 200\n", printed)


@needs_data
def test_the_200_names_are_not_in_tatoeba():
    names = {name.lower() for name in read_lines(ROOT / "benchmarks/names.txt")}
    with ZipFile(DATA / "tatoeba/deu-eng.zip") as archive:
        words = set(re.findall(r"\w+", archive.read("deu.txt").decode().lower()))
    assert len(names) == 200 and names.isdisjoint(words)
