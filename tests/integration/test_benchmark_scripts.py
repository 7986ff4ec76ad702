"""Every script under benchmarks/ runs, at a small size. No time is judged here."""

import re
import subprocess
import sys
from zipfile import ZipFile

import pytest
from helpers import DATA, ROOT, needs_data

from renewnat import Translator
from renewnat.files import read_lines, write_lines

MODEL = ROOT / "results/reference/student/model"
EVERYDAY_MODEL = ROOT / "results/reference/tatoeba/model"  # it knows names and negations
SCRIPTS = {
    "doubts.py": (["MODEL", "SENTENCES", "ENGLISH", "ENGLISH"], r"language: \d\.\d{3}\n"),
    "peak.py": (["MODEL", "SENTENCES"], r"\d+% of the peak"),
    "preparation.py": (["300", "1"], "300 pairs"),
    "spans.py": (["MODEL", "SENTENCES"], r"Kept: 20\n"),
    "streaming.py": (["MODEL", "SENTENCES", "100"], " 100 lines"),
}


@pytest.mark.parametrize("script", sorted(file.name for file in ROOT.glob("benchmarks/*.py")))
def test_each_benchmark_script_runs_and_prints_its_result(script, text):
    arguments, expected = SCRIPTS[script]
    files = {"MODEL": MODEL, "SENTENCES": text / "test.de", "ENGLISH": text / "test.en"}
    command = [sys.executable, ROOT / "benchmarks" / script, *(files.get(a, a) for a in arguments)]
    assert re.search(expected, subprocess.check_output(command, text=True))


def test_each_name_is_asked_for_and_a_negation_counts_where_both_sides_have_one(tmp_path):
    german, english = tmp_path / "de", tmp_path / "en"
    pairs = {
        "Tom singt nicht.": "Tom isn't singing.",
        "Ich bin nicht müde.": "I'm not tired.",
        "Kein Hund rennt.": "All dogs sit.",
        "Der Hund schläft.": "The dog isn't awake.",
        "Ein Hund rennt.": "A dog runs.",
    }
    write_lines(german, pairs.keys())
    write_lines(english, pairs.values())
    script = ROOT / "benchmarks/doubts.py"
    command = [sys.executable, script, EVERYDAY_MODEL, german, english, english]
    printed = subprocess.check_output(command, text=True)

    names = list(read_lines(ROOT / "benchmarks/names.txt"))
    found = Translator.load(EVERYDAY_MODEL).translate([f"{name} singt nicht." for name in names])
    kept = sum(
        bool(re.search(rf"\b{name}\b", line)) for name, line in zip(names, found, strict=True)
    )
    assert kept > 0
    assert printed.splitlines()[:2] == ["Negations kept: 2 of 2", f"Names kept: {kept} of 200"]


@needs_data
def test_the_200_names_are_not_in_tatoeba():
    names = {name.lower() for name in read_lines(ROOT / "benchmarks/names.txt")}
    with ZipFile(DATA / "tatoeba/deu-eng.zip") as archive:
        words = set(re.findall(r"\w+", archive.read("deu.txt").decode().lower()))
    assert len(names) == 200 and names.isdisjoint(words)
