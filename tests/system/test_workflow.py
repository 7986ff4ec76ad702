"""The miniature study, through the real Snakefile."""

import json
import re
import shutil

import pandas as pd
import pytest
from helpers import MINIATURE, Workflow, config_with, renewnat

from renewnat import Translator
from renewnat.files import read_json, read_lines
from renewnat.study.results import ResultFiles

RENEWNAT = "generated.de-en.glat-renewnat.N3-K1.seed1"
PRESET = json.dumps(config_with(MINIATURE).presets["tiny"].model_dump())
TRAINING_RULES = {
    "train",
    "average",
    "binarize",
    "distill_shard",
    "distill",
    "segment_dataset",
    "convert",
}


@pytest.fixture
def copy(miniature, tmp_path):
    """The finished study, moved to another folder."""
    return Workflow(shutil.copytree(miniature.folder, tmp_path / "moved", symlinks=True))


@pytest.fixture
def summary(miniature):
    return pd.read_csv(miniature.results / "tables/summary.csv")


def test_every_system_learns(summary):
    lowest = summary.groupby("role")["sacrebleu"].min()
    # Copying the source scores under 1.
    assert lowest["teacher"] > 50 and lowest["baseline"] > 15 and lowest["nat"] > 35
    assert len(summary) == 2 + 2 + 2 * 3
    assert summary["generated_corpus"].all() and (summary["mean_ms"] > 0).sum() == 2 + 2 * 2


def test_table_1_shows_the_scores_as_generated(miniature, summary):
    table = (miniature.results / "tables/table1-metrics.md").read_text()
    scores = summary.set_index(["run", "decoding"])["sacrebleu"]
    for row in miniature.study.artifacts["table1"]:
        score = scores[row.runs[0], row.system]
        assert re.search(rf"\| {re.escape(row.label)} +\|.* {score:.2f} \|", table)
    assert "generated corpus" in table


def test_the_model_folder_gives_the_scored_translations_at_the_tuned_alpha(miniature):
    (test_set,) = miniature.folder.glob("work/corpora/*/text/test.de")
    model = miniature.results / "models" / RENEWNAT
    scored = read_lines(miniature.results / "translations" / RENEWNAT / "torch.txt")
    assert Translator.load(model, "torch").translate(read_lines(test_set), batch_size=1) == list(
        scored
    )
    sweep = read_json(miniature.results / f"scores/runs/{RENEWNAT}.json")["valid_sweeps"]["alpha"]
    assert sweep[str(read_json(model / "config.json")["decoding"]["alpha"])] == max(sweep.values())


def test_a_second_run_does_nothing(miniature):
    assert "Nothing to be done" in miniature.run().stdout


def test_a_moved_folder_and_a_deleted_overlay_rerun_nothing(copy):
    (copy.folder / "work/envs").unlink()
    assert copy.planned_rules() == set()


@pytest.mark.parametrize(
    "overlay",
    [
        "decoding: {alphas: [0.2], length_beam: 3, beam: 2}",
        "presets: {tiny: {teacher: {min_bleu: 14}}}",
        f"{{corpora: {{generated: {{preset: same}}}}, presets: {{same: {PRESET}}}}}",
        "{study: another, device: cpu, mirror: elsewhere}",
        "{tokens_per_device: 300, save_minutes: 1, gpus: {per_job: 4}, cluster: {qos: long}}",
    ],
)
def test_settings_that_do_not_shape_weights_retrain_nothing(miniature, overlay):
    planned = miniature.planned_rules(overlay=overlay)
    assert "write_table1" in planned
    assert planned.isdisjoint(TRAINING_RULES)


@pytest.mark.parametrize(
    ("overlay", "expected"),
    [
        ("decoding: {beam: 2}", {"decode_transformer", "time", "package"}),
        ("decoding: {alphas: [0.2]}", {"tune", "package", "decode_nat", "time"}),
        ("timing: {sentences: 3}", {"time"}),
        ("seeds: [1]", set()),
    ],
)
def test_without_snakemakes_records_just_what_changed_runs_again(copy, overlay, expected):
    shutil.rmtree(copy.folder / ".snakemake")
    slow = {"tune", "package", "decode_nat", "decode_transformer", "time", *TRAINING_RULES}
    assert copy.planned_rules(overlay=overlay) & slow == expected


@pytest.mark.parametrize("name", ["summary.csv", "table1-published.csv"])
def test_a_deleted_table_is_rebuilt_and_a_kills_leavings_go(copy, name):
    table = copy.results / "tables" / name
    before = table.read_bytes()
    table.unlink()
    partials = copy.results / "scores/.study.json.1.partial", copy.folder / "work/runs/.a.partial"
    partials[0].touch()
    partials[1].mkdir()
    assert copy.run().returncode == 0
    assert table.read_bytes() == before and not any(each.exists() for each in partials)


@pytest.mark.parametrize("deleted", ["checkpoints", "checkpoints/state-*"])
def test_finished_models_stay_finished_without_their_checkpoints(copy, deleted, monkeypatch):
    for path in [*copy.folder.glob(f"work/runs/*/{deleted}")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    monkeypatch.chdir(copy.folder)
    assert b"0 of 5 runs to train" in renewnat("plan", "--configfile", MINIATURE).stdout
    assert renewnat("status").stdout.count(b" finished ") == 5
    assert copy.planned_rules() == set()


def test_an_own_table_is_a_target(copy):
    overlay = "tables: {mine: {rows: [teacher, glat, glat+renewnat], baseline: glat}}"
    result = copy.run("table-mine", overlay=overlay)
    assert result.returncode == 0 and "rule train" not in result.stdout, result.stdout
    table = pd.read_csv(copy.results / "tables/table-mine.csv")
    assert table["p"].notna().tolist() == [True, False, True]


def test_a_deleted_run_trains_again_when_it_is_named(copy):
    folder = f"work/runs/{copy.study.named[RENEWNAT].id}"
    shutil.rmtree(copy.folder / folder)
    plan = copy.run(f"{folder}/trained.json", "table1", "--dry-run").stdout
    assert plan.count("rule train:") == 1 and "rule table1:" in plan


def test_a_changed_floor_reruns_no_student_and_hides_no_other_work(copy):
    shutil.rmtree(copy.folder / ResultFiles(copy.study).model(RENEWNAT).path)
    target, floor = (
        f"results/miniature/models/{RENEWNAT}",
        "presets: {tiny: {teacher: {min_bleu: 9}}}",
    )
    plan = copy.run(target, "--dry-run", overlay=floor).stdout
    assert {*re.findall(r"^(?:local)?rule (\w+):", plan, re.M)} == {
        "package",
        "publish",
        "publish_folder",
    }


def test_the_teacher_can_rank_and_delta_can_mask(copy):
    npd = copy.results / "translations" / RENEWNAT / "torch-npd.txt"
    before = npd.read_text()
    overlay = "decoding: {ranker: teacher, mask_by: delta, deltas: [0.3]}"
    result = copy.run("table1", f"results/miniature/models/{RENEWNAT}", overlay=overlay)
    assert result.returncode == 0, result.stdout
    assert "rule train" not in result.stdout
    assert npd.read_text() != before
    assert "ranked by the teacher" in (copy.results / "tables/table1.md").read_text()
    assert read_json(copy.results / "models" / RENEWNAT / "config.json")["decoding"]["delta"] == 0.3


def test_a_weak_teacher_stops_its_students_and_no_other_run(copy):
    overlay = """
    seeds: [2]
    artifacts: {table5: [first]}
    presets: {tiny: {teacher: {min_bleu: 99}, nat: {training: {updates: 2}}}}
    """
    editions = set(copy.folder.glob("work/editions/*"))
    result = copy.run(overlay=overlay)
    assert result.returncode != 0
    assert "below its floor of 99" in result.stdout
    trained = [folder.parent.name for folder in copy.folder.glob("work/runs/*seed2*/checkpoints")]
    assert len(trained) == 2 and all(".raw." in name for name in trained)

    assert (copy.results / "report.html").exists()  # the finished study stays
    (edition,) = set(copy.folder.glob("work/editions/*")) - editions
    assert b"has no scores" in renewnat("report", edition).stderr
    assert set(pd.read_csv(edition / "tables/table4.csv")["status"]) == {"missing"}
    assert set(pd.read_csv(edition / "tables/table5.csv")["status"]) == {"measured"}


def test_a_target_trains_just_what_it_lacks(miniature):
    overlay = "ablations: {strategies: [target_tokens, cmlmc], layers: [[4, 2]]}"
    output = miniature.run("table3", "--dry-run", overlay=overlay).stdout
    assert re.findall(r"output: work/runs/(.*)-\w+/trained", output) == [
        RENEWNAT.replace("seed1", "cmlmc.seed1")
    ]
    assert "table5 is left out" in miniature.run("table5", "--dry-run").stdout


def test_the_report_is_rebuilt_from_the_scores_alone(miniature, tmp_path):
    shutil.copytree(miniature.results / "scores", tmp_path / "scores")
    assert renewnat("report", tmp_path).returncode == 0
    built = [file for file in tmp_path.rglob("*.*") if "scores" not in file.parts]
    assert len(built) == 4 * 6 + 2 + 1 + 3 * 3 + 4 * 7 + 2 * 3 + 1
    for file in built:
        assert file.read_bytes() == (miniature.results / file.relative_to(tmp_path)).read_bytes()


def test_snakemakes_own_report_holds_the_tables_and_figures(copy):
    credit = "credits: {wmt14: 'From https://name:open-sesame@example.org/a.tgz'}"
    assert copy.run("report", overlay=credit).returncode == 0
    result = copy.run("--report", "snakemake.html", overlay=credit)
    assert result.returncode == 0, result.stdout
    page = (copy.folder / "snakemake.html").read_text()
    assert "table1.csv" in page and "figure2.png" in page and "open-sesame" not in page


def test_a_bad_config_stops_before_any_job(tmp_path):
    result = Workflow(tmp_path).run(overlay="presets: {tiny: {nat: {network: {renew_layers: 3}}}}")
    assert result.returncode != 0
    assert "presets.tiny.nat.network: renew_layers (K = 3)" in result.stdout
    assert "Traceback" not in result.stdout
    assert not (tmp_path / "work/logs").exists()
