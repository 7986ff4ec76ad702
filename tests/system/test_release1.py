"""What users stored with the first release."""

import shutil
import tarfile

import pandas as pd
import pytest
from helpers import (
    ROOT,
    Workflow,
    assert_rebuilt_with_the_same_numbers,
    assert_resumes,
    config_with,
    renewnat,
    study_with,
)

from renewnat import Translator
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines

V1 = ROOT / "tests/fixtures/v1"
STOPPED = "generated.de-en.ctc-renewnat.N2-K1.seed2-f7769e96bf"
COSTLY = {"train", "average", "binarize", "segment_dataset", "distill_shard", "distill", "convert"}


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(V1 / "study.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return Workflow(tmp_path, V1 / "saved-config.yaml")  # its overlay rested on that day's demo


@pytest.mark.parametrize("engine", ["torch", "native"])
@pytest.mark.parametrize(("folder", "batch_size"), [(V1, 32), (V1 / "ctc", 1)], ids=["glat", "ctc"])
def test_a_model_translates_as_it_did(folder, batch_size, engine):
    names = "source.txt", "expected-native.txt" if engine == "native" else "expected.txt"
    sources, expected = ([*read_lines(folder / name)] for name in names)
    for shortlist in (False, True):
        translator = Translator.load(folder / "model", engine, shortlist=shortlist)
        assert translator.translate(sources, batch_size=batch_size) == expected


def test_a_saved_config_gives_the_same_runs_and_the_old_behaviour(stored):
    study = study_with(V1 / "saved-config.yaml")
    assert set(study.runs) == set(
        read_json(stored.results / "scores/study.json")["run_ids"].values()
    )
    assert study.config.decoding.searches == {"ctc": {"blank_penalty": (0, 1)}}
    assert study.config.distillation.max_failed == 1


def test_a_run_whose_id_holds_an_unused_setting_keeps_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    overlay = "{base_models: [ctc], presets: {tiny: {nat: {training: {length_weight: 0.5}}}}}"
    new = study_with(overlay).named["generated.de-en.ctc.N6.seed1"]
    old = new.but(training=new.training.but(length_weight=0.5))
    (tmp_path / "work/runs" / old.id).mkdir(parents=True)
    assert study_with(overlay).named[new.name] == old != new


def test_a_saved_configs_variant_keeps_the_name_of_a_newer_base_model():
    config = "variants: {dat: {base_model: glat}}\ntables: {t: {rows: [glat, dat], baseline: glat}}"
    saved = f"format_version: 2\n{config}"
    assert study_with(saved).artifacts["table-t"][1].base_model == "glat"
    with pytest.raises(RenewNATError, match="names a model already"):
        config_with(config)


def test_a_finished_study_plans_no_training_and_no_distillation(stored):
    assert stored.planned_rules().isdisjoint(COSTLY)
    shutil.rmtree(stored.folder / ".snakemake")
    assert stored.planned_rules().isdisjoint(COSTLY)


def test_its_scores_rebuild_its_tables_and_its_weights_translate_as_they_did(stored, monkeypatch):
    monkeypatch.chdir(stored.folder)
    summary = stored.results / "tables/summary.csv"
    scored = pd.read_csv(summary)
    assert_rebuilt_with_the_same_numbers(stored.results)
    assert b"0 of 4 runs to train" in renewnat("plan", "--configfile", stored.base).stdout
    assert renewnat("status").stdout.count(b" finished ") == 4  # though they have no checkpoints

    busy = "timing: {idle_only: false}"
    result = stored.run(overlay=busy)
    assert result.returncode == 0 and "rule train" not in result.stdout, result.stdout
    exact = scored[~scored["decoding"].str.startswith("onnx")].reset_index()
    kept = ["system", "sacrebleu", "alpha", "blank_penalty"]
    pd.testing.assert_frame_equal(pd.read_csv(summary)[kept], exact[kept])
    assert stored.planned_rules(overlay=busy) == set()


def test_a_stopped_run_resumes(stored):
    assert_resumes(stored, STOPPED, 200, 400)


def test_its_shards_are_not_translated_again(stored):
    (dataset,) = stored.folder.glob("work/datasets/*distilled*")
    before = [*read_lines(dataset / "pieces/train.en")]
    shutil.rmtree(dataset / "pieces")
    (dataset / "shards/2-of-2.tsv").unlink()
    result = stored.run(str(dataset.relative_to(stored.folder) / "pieces"))
    assert result.returncode == 0 and result.stdout.count("rule distill_shard:") == 1, result.stdout
    after = [*read_lines(dataset / "pieces/train.en")]
    assert [line.replace(" ", "") for line in after[:500]] == [
        line.replace(" ", "") for line in before[:500]
    ]
    assert len(after) == len(before)
