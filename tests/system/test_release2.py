"""What users stored with the second release."""

import re
import shutil
import tarfile

import pytest
from helpers import (
    ROOT,
    Workflow,
    assert_rebuilt_with_the_same_numbers,
    assert_resumes,
    renewnat,
    study_with,
)

from renewnat import Translator
from renewnat.files import read_json, read_lines

V2 = ROOT / "tests/fixtures/v2"
RENEWNAT = "own.de-en.glat-renewnat.N3-K1.seed1"
STOPPED = "own.de-en.glat-renewnat.N3-K1.seed2-7ba2034592"
COSTLY = {"download", "clean", "train", "binarize", "segment_dataset", "distill_shard", "convert"}
CHANGELOGS_STEP = (
    "adam_betas_by_base_model: {glat: [0.9, 0.999]}",
    "by_base_model: {glat: {training: {adam_betas: [0.9, 0.999]}}}",
)
SECRET = "open-sesame"
OVERLAP = "of 20 pairs in the test set, 5 sources and 5 references are in the training text"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(V2 / "study.tar.xz") as archive:
        archive.extractall(filter="data")
    return Workflow(
        tmp_path, shutil.copyfile("results/stored/config.yaml", tmp_path / "saved.yaml")
    )


@pytest.mark.parametrize("engine", ["torch", "native"])
def test_a_model_keeps_its_own_network_and_translates_as_it_did(stored, engine):
    translator = Translator.load(stored.results / "models" / RENEWNAT, engine)
    found = translator.translate(read_lines(V2 / "source.txt"))
    assert found == list(read_lines(V2 / f"expected-{engine}.txt"))


def test_its_report_is_rebuilt_without_the_password_and_says_how_it_counted(stored):
    assert_rebuilt_with_the_same_numbers(stored.results)
    page = (stored.results / "report.html").read_text()
    assert SECRET not in page and re.search(r"127\.0\.0\.1/\*{3}\w+/pairs\.tsv", page)
    assert OVERLAP in page and "Rep. was counted between spaces" in page


def test_its_runs_keep_their_ids_also_once_the_password_is_taken_out(stored):
    ids = set(read_json(stored.results / "scores/study.json")["run_ids"].values())
    without = stored.base.read_text().replace(f"reader:{SECRET}@", "")
    assert set(study_with(stored.base).runs) == set(study_with(without).runs) == ids
    assert stored.planned_rules().isdisjoint(COSTLY)

    result = stored.run("table4")
    assert result.returncode == 0 and "rule train" not in result.stdout, result.stdout
    table = (stored.results / "tables/table4.md").read_text()
    assert OVERLAP in table and "Rep. is the share of tokens" in table
    written = [*stored.results.rglob("*"), *stored.folder.glob("work/logs/**/*"), stored.log]
    assert [
        file for file in written if file.is_file() and SECRET.encode() in file.read_bytes()
    ] == []

    shutil.rmtree("work/checksums")  # the last place that had it
    assert set(study_with(stored.results / "config.yaml").runs) == ids
    assert b"Nothing to free" in renewnat("clean", "--yes").stdout


def test_its_overlay_trains_anew_without_the_test_sentences(stored):
    upgraded = (stored.folder / "study.yaml").read_text().replace(*CHANGELOGS_STEP)
    assert set(study_with(upgraded).runs).isdisjoint(stored.study.runs)


def test_a_stopped_run_resumes(stored):
    assert_resumes(stored, STOPPED, 150, 300)
