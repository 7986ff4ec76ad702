"""`renewnat clean`, on made-up folders."""

import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from helpers import renewnat, study_with

from renewnat import layout
from renewnat.commands.clean import remember
from renewnat.files import write_json
from renewnat.study.results_folder import describe

ONE_TABLE = """
artifacts: {table1: null, table2: null, table3: null, table4: null, table5: null}
ablations: {swept: [glat]}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("results").mkdir()


def trained(*overlays, named=True):
    study = study_with(ONE_TABLE, *overlays)
    for run in study.runs.values():
        files = layout.RunFiles(run.id)
        write_json(files.checkpoints / "run.json", run.model_dump(mode="json"))
        write_json(files.trained, {})
        write_json(layout.DatasetFiles(run.dataset_id).binarized / "data", {})
        write_json(layout.CorpusFiles(run.direction.corpus_id).text / "data", {})
    if named:
        results = layout.StudyFiles(study.config.study)
        describe(study.manifest(), results.config, results.manifest)
    return study


def left(kind="runs"):
    return {folder.name for folder in Path("work", kind).iterdir()}


def test_it_says_what_it_frees_and_frees_only_what_no_study_names():
    old, other, new = trained("seeds: [2]"), trained("{study: other, seeds: [3]}"), trained()
    spent, before = old.runs.keys() - new.runs.keys(), left()
    *listed, total = renewnat("clean", "--dry-run").stdout.decode().splitlines()
    assert {line.split("/")[-1] for line in listed} == spent != set() and left() == before
    assert total.startswith("Would free") and total.endswith("kB.")
    renewnat("clean")
    assert left() == {*new.runs, *other.runs} and left("datasets") == {*new.datasets}
    assert renewnat("clean").stdout == b"Nothing to free.\n"


def test_a_corpus_goes_with_its_last_run():
    trained("corpora: {generated: {max_length: 50}}")
    new = trained()
    renewnat("clean")
    assert (left(), left("datasets"), left("corpora")) == (
        {*new.runs},
        {*new.datasets},
        {*new.corpora},
    )


def test_an_unfinished_run_its_teacher_a_parent_and_a_models_run_stay():
    child = "{variants: {v: {parent: vanilla}}, tables: {t: {rows: [glat, v], baseline: glat}}}"
    runs = {
        name.split(".", 2)[2]: run.id for name, run in trained(child, named=False).named.items()
    }
    layout.RunFiles(runs["vanilla.N6.v.seed1"]).trained.unlink()
    Path("results/loose/models/generated.de-en.glat.N6.seed1").mkdir(parents=True)
    renewnat("clean")
    assert left() == set(runs.values()) - {runs["glat-renewnat.N6-K2.seed1"]}


def test_it_refuses_while_a_workflow_runs():
    study = trained(named=False)
    with FileLock(layout.LOCKS / "demo.lock"):
        assert b"A workflow is at work" in renewnat("clean").stderr
    assert left() == {*study.runs}


def test_a_study_behind_a_link_counts_and_a_broken_link_is_refused():
    study = trained()
    Path("results/demo").rename("elsewhere")
    Path("results/demo").symlink_to("../elsewhere")
    assert renewnat("clean").stdout == b"Nothing to free.\n"
    shutil.rmtree("elsewhere")
    assert b"broken link" in renewnat("clean").stderr and left() == {*study.runs}


def test_a_study_that_was_only_started_keeps_its_runs_also_without_their_checkpoints():
    trained("seeds: [2]")  # what its scores still name
    before, study = left(), trained(named=False)
    remember(study)
    for folder in Path("work/runs").glob("*/checkpoints"):
        shutil.rmtree(folder)
    renewnat("clean")
    assert left() == {*before, *study.runs} and left("corpora") == {*study.corpora}


def test_the_run_that_a_higher_budget_would_continue_stays():
    shorter = trained(named=False)
    remember(study_with(ONE_TABLE, "presets: {tiny: {nat: {training: {updates: 999}}}}"))
    renewnat("clean")
    assert left() == {*shorter.runs}
