"""A report shows what a fresh study would, or says that it is missing."""

import shutil
import tarfile
from random import Random

import pandas as pd
import pytest
from helpers import ROOT, Workflow, renewnat

from renewnat.files import read_lines, write_lines
from renewnat.stages.report.build import write

TEACHER, STUDENT = "own.de-en.teacher", "own.de-en.glat.N3.seed1"
OVERLAY = """
artifacts: {table1: null, table4: null}
variants: {v: {like: teacher, decoding: {beam: %(variant)d}}}
tables: {%(table)s: {rows: [teacher, v, glat], baseline: teacher}}
decoding: {beam: %(beam)d}
"""
FIRST = {"beam": 5, "variant": 2, "table": "one", "test": 20}
OTHER = {"beam": 1, "variant": 3, "table": "two", "test": 12}
SCORES = [f"results/stored/scores/runs/{run}.json" for run in (TEACHER, STUDENT)]


@pytest.fixture(scope="module")
def folders(tmp_path_factory, fairseq_python):
    """Two, on one work/ that has trained runs, with one study name."""
    first, second = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("second")
    with tarfile.open(ROOT / "tests/fixtures/v2/study.tar.xz") as archive:
        archive.extractall(first, filter="data")
    saved = (first / "results/stored/config.yaml").rename(first / "saved.yaml")
    shutil.rmtree(first / "results")
    (first / "test.tsv").rename(first / "whole.tsv")
    shutil.copy(first / "valid.tsv", second)
    (second / "work").symlink_to(first / "work")
    return first, second, saved


def run(folder, folders, state, target):
    first, _, saved = folders
    write_lines(folder / "test.tsv", list(read_lines(first / "whole.tsv"))[: state["test"]])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        result = Workflow(folder, saved).run(target, overlay=OVERLAY % state)
    assert result.returncode == 0 and "rule train" not in result.stdout, result.stdout


def shown(folder, state):
    """By system, every score in the table and the summary."""
    results = folder / "results/stored"
    write(results, f"table-{state['table']}")
    table = pd.read_csv(results / f"tables/table-{state['table']}.csv").query(
        "status == 'measured'"
    )
    summary = pd.read_csv(results / "tables/summary.csv")
    scores = dict(zip(table["model"], table["tokenized_bleu"], strict=True))
    return scores | dict(zip(summary["system"], summary["sacrebleu"], strict=True))


def test_after_any_changes_and_single_targets_no_score_is_stale(folders):
    (first, second, _), random, state = folders, Random(1), FIRST
    run(first, folders, state, "table-one")
    missing, before = 0, shown(first, state)
    for key in random.sample(sorted(FIRST), len(FIRST)):
        state = state | {key: OTHER[key]}
        run(second, folders, state, f"table-{state['table']}")
        fresh = shown(second, state)
        shutil.rmtree(second / "results")

        run(first, folders, state, random.choice(SCORES))
        tables = {file.stem for file in first.glob("results/stored/tables/*")}
        assert tables == set()  # those of the config before
        found = shown(first, state)
        assert found and found.items() <= fresh.items()
        missing += len(fresh) - len(found)

    run(first, folders, state, "table-two")
    assert shown(first, state) == fresh != before and missing


def test_only_current_outputs_are_announced_and_from_the_folder_that_has_them(
    folders, tmp_path, monkeypatch
):
    first, _, saved = folders
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path, first):
        write_lines(folder / "results/stored/tables/table1.md", ["left by an earlier config"])
    write_lines(tmp_path / "results/stored/report.html", ["another folder's"])
    write_lines(first / "test.tsv", list(read_lines(first / "whole.tsv"))[:12])
    (tmp_path / "overlay.yaml").write_text(OVERLAY % OTHER)
    result = renewnat(
        "run", "--directory", first, "--configfile", saved, "overlay.yaml", "--", "table-two"
    )
    lines = result.stderr.decode().splitlines()
    assert result.returncode == 0, lines
    assert lines[-1] == f"The main table: {first}/results/stored/tables/table-two.md"
