"""What users stored with the third release."""

import shutil
import tarfile

import pandas as pd
import pytest
from helpers import ROOT, Workflow, assert_rebuilt_with_the_same_numbers, assert_resumes, study_with

from renewnat import RenewNATError, Translator
from renewnat.files import read_json, read_lines

V3 = ROOT / "tests/fixtures/v3"
RENEWNAT = "generated.de-en.glat_dslp-renewnat.N3-K1.seed1"
STOPPED = "generated.de-en.glat_dslp-renewnat.N3-K1.seed2-9ebfda991e"
COSTLY = {"generate", "clean", "train", "binarize", "segment_dataset", "distill_shard", "convert"}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(V3 / "study.tar.xz") as archive:
        archive.extractall(filter="data")
    return Workflow(
        tmp_path, shutil.copyfile("results/stored/config.yaml", tmp_path / "saved.yaml")
    )


@pytest.mark.parametrize("engine", ["torch", "native"])
def test_a_model_in_the_mistaken_authors_form_translates_as_it_did(stored, engine):
    translator = Translator.load(stored.results / "models" / RENEWNAT, engine)
    assert translator.engine.architecture.network.form == "source_scaled"
    found = translator.translate(read_lines(V3 / "source.txt"))
    assert found == list(read_lines(V3 / f"expected-{engine}.txt"))


def test_its_report_keeps_its_numbers_and_its_engine_and_renames_the_form(stored):
    assert_rebuilt_with_the_same_numbers(stored.results)
    settings = pd.read_csv(stored.results / "appendix/table4-settings.csv")
    assert set(settings["form"]) == {"source_scaled"}
    assert "onnx" in set(pd.read_csv(stored.results / "figures/speed-engines.csv")["decoder"])


def test_its_runs_keep_their_ids_and_its_onnx_row_moves_to_native(stored):
    ids = set(read_json(stored.results / "scores/study.json")["run_ids"].values())
    assert set(stored.study.runs) == ids
    assert stored.planned_rules().isdisjoint(COSTLY)

    result = stored.run()
    assert result.returncode == 0 and "rule train" not in result.stdout, result.stdout
    assert "native" in set(pd.read_csv(stored.results / "figures/speed-engines.csv")["decoder"])
    assert set(study_with(stored.results / "config.yaml").runs) == ids
    model = Translator.load(stored.results / "models" / RENEWNAT, "torch")
    assert model.translate(read_lines(V3 / "source.txt")) == [
        *read_lines(V3 / "expected-torch.txt")
    ]


def test_its_overlay_is_told_to_use_native_and_then_trains_the_real_network(stored):
    overlay = (stored.folder / "study.yaml").read_text()
    with pytest.raises(RenewNATError, match=r"onnx has been removed\. Use native"):
        study_with(overlay)
    shared = study_with(overlay.replace("onnx", "native")).runs.keys() & stored.study.runs.keys()
    assert [stored.study.runs[id_].role for id_ in shared] == ["teacher"]


def test_a_stopped_run_resumes(stored):
    assert_resumes(stored, STOPPED, 150, 300)


def test_its_results_are_kept_whole_when_new_ones_replace_them(stored):
    files = {f.relative_to(stored.results): f.read_bytes() for f in stored.results.rglob("*.json")}
    assert stored.run("table4").returncode == 0
    (kept,) = stored.results.glob("replaced/*")
    assert {name: (kept / name).read_bytes() for name in files} == files
    assert (kept / "config.yaml").read_bytes() == stored.base.read_bytes()
