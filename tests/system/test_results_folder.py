"""results/<study>/ is a copy of one config's results, and no failed command changes it."""

import re
import shutil
import subprocess

import pytest
from helpers import study_with
from quick import FILES, REFUSED_CORPUS, STUDENT, TEACHER, Quick, content

from renewnat.files import read_json, write_json, write_lines
from renewnat.stages.train.checkpoints import newest_update

LONGER = "presets: {tiny: {nat: {training: {updates: 22}}}}"
ENDLESS = "presets: {tiny: {nat: {training: {updates: 99999}}}}"
OTHER_BEAM = "decoding: {beam: 2}"


@pytest.fixture
def study(quick_study, tmp_path):
    subprocess.run(["cp", "-a", f"{quick_study.folder}/.", tmp_path], check=True)
    return Quick(tmp_path)


def jobs(output):
    return set(re.findall(r"^(?:local)?rule (\S+):", output, re.M))


def test_the_study_goes_on_after_ctrl_c_and_finish(study):
    run = study.stop_a_training(ENDLESS)
    assert study.command("finish", run.name).returncode == 0
    taken = newest_update(run / "checkpoints")
    # A profile that reruns what Snakemake has marked as incomplete must not be refused either.
    assert "train" not in jobs(study.succeeds("--dry-run", overlay=ENDLESS))
    study.succeeds("--workflow-profile=none", "--rerun-incomplete", overlay=ENDLESS)
    table = (study.results / "tables/table-both.md").read_text()
    assert f"was finished after {taken} of 99,999 updates" in table


@pytest.mark.parametrize(
    "words",
    [
        ["glat+renewnat", "no-such-row"],
        ["glat+renewnat", "teacher", "--dry-run"],
        ["glat+renewnat", "--list-rules"],
        ["glat+renewnat", "--config", "device=cuda", "gpus={stand_ins: true}"],
    ],
)
def test_a_retrain_that_fails_or_only_lists_puts_nothing_aside(study, words):
    before = content(study.results)
    study.command("retrain", *words, overlay="{}")
    assert not (study.folder / "work/put-aside").exists() and content(study.results) == before
    assert "Nothing to be done" in study.succeeds()


def test_retrain_takes_several_rows(study):
    said = study.command("retrain", "glat+renewnat", "teacher", "--dry-run", overlay="{}").stderr
    assert said.count(b"is put aside when") == 2


def test_a_start_whose_corpus_is_refused_leaves_the_results_alone(study):
    before = content(study.results)
    result = study.command("run", overlay=REFUSED_CORPUS)
    assert result.returncode == 1 and content(study.results) == before
    assert b"still has the results of an earlier config" in result.stderr


def test_one_table_of_a_new_config_leaves_nothing_of_the_old_one_but_its_config(study):
    before = content(study.results)
    write_lines(study.results / "notes.txt", ["mine"])
    write_lines(study.results / "tables/table-both.tex", ["edited by hand"])
    study.succeeds("table-both", overlay=LONGER)
    assert [model.name for model in study.results.glob("models/*")] == [TEACHER]  # both have it
    assert not (study.results / "report.html").exists()
    scores = read_json(study.results / f"scores/runs/{STUDENT}.json")
    assert scores["checkpoints"]["updates"] == 22 and (study.results / "notes.txt").exists()
    (kept,) = study.results.glob("replaced/*")
    assert content(kept, "scores") == {
        "config.yaml": before["config.yaml"],
        "tables/table-both.tex": b"edited by hand\n",
    }

    shutil.copyfile(kept / "config.yaml", study.folder / "kept.yaml")
    assert jobs(study.succeeds(overlay=(study.folder / "kept.yaml").read_text())) == {
        "publish",
        "all",
    }
    assert content(study.results, "replaced", "notes") == before


@pytest.mark.parametrize("path", ["tables/table-both.md", f"translations/{STUDENT}"])
def test_a_path_is_of_the_config_that_it_is_asked_with(study, path):
    before = content(study.results)
    study.succeeds(f"results/quick/{path}", overlay=OTHER_BEAM)
    assert read_json(study.results / "scores/study.json")["config"]["decoding"]["beam"] == 2
    assert "Nothing to be done" in study.succeeds(f"results/quick/{path}", overlay=OTHER_BEAM)
    study.succeeds(f"results/quick/{path}")
    assert content(study.results, "replaced") == before


@pytest.mark.parametrize(
    ("arguments", "overlay"),
    [
        (["results/quick/models/best", "results/quick/tables/table-both.md"], OTHER_BEAM),
        (["--forcerun", "score"], "{}"),
    ],
)
def test_an_edited_file_is_kept_when_its_new_version_comes(study, arguments, overlay):
    edited = "tables/table-both.md", "models/best/README.md"
    for name in edited:
        write_lines(study.results / name, ["edited by hand"])
    assert "is kept in results/quick/replaced/" in study.succeeds(*arguments, overlay=overlay)
    for name in edited:
        assert [file.read_text() for file in study.results.glob(f"replaced/*/{name}")] == [
            "edited by hand\n"
        ]
        assert "edited" not in (study.results / name).read_text()


def test_the_users_files_behind_a_link_stay_and_an_edited_config_does_not_hide_the_real_one(study):
    before = content(study.results)
    write_lines(study.folder / "paper/diagram.svg", ["mine"])
    (study.results / "figures").symlink_to(study.folder / "paper")
    (study.results / "models/live").symlink_to("best")
    write_lines(study.results / "config.yaml", ["# edited"])
    study.succeeds("results/quick/config.yaml", overlay=OTHER_BEAM)
    assert (study.folder / "paper/diagram.svg").exists()
    assert (study.results / "models/live").is_symlink()
    (kept,) = study.results.glob("replaced/*")
    assert (kept / "config.yaml").read_bytes() == before["config.yaml"]
    assert (kept / "config-as-edited.yaml").read_text() == "# edited\n"


def test_results_whose_work_folder_is_lost_are_kept_whole(study):
    before = content(study.results)
    shutil.rmtree(study.folder / "work")
    Quick(study.folder).succeeds("results/quick/config.yaml")
    (kept,) = study.results.glob("replaced/*")
    assert content(kept) == before
    assert content(study.results, "replaced").keys() == {"config.yaml", "scores/study.json"}


def test_plain_snakemake_logs_no_secret_of_its_command(study):
    address = "https://me:Pa55'word@example.org/s/T0KEN/p.tsv?pw=hunter2"
    corpus = f'corpora={{own: {{languages: [de, en], train: "{address}"}}}}'
    output = study.succeeds("--dry-run", "--config", corpus)
    assert "Command:" in output and not re.search("Pa55|word@|T0KEN|hunter2", output)


def test_plans_and_dry_runs_change_nothing_on_disk(study):
    def state():
        files = (file for part in ("work", "results") for file in (study.folder / part).rglob("*"))
        return {file: file.lstat().st_mtime_ns for file in files}

    before = state()
    for command in (["plan"], ["run", "--dry-run"], ["retrain", "teacher", "--dry-run"]):
        assert study.command(*command, overlay=LONGER).returncode == 0
    assert study.command("clean", "--dry-run").returncode == 0
    assert state() == before


def test_a_score_names_the_commit_that_trained_its_weights(study):
    (trained,) = study.folder.glob(f"work/runs/{STUDENT}-*/trained.json")
    record = read_json(trained)
    (software,) = record["software"]
    write_json(trained, record | {"software": [software | {"commit": "0123456789ab"}]})
    study.succeeds()
    scores = read_json(study.results / f"scores/runs/{STUDENT}.json")
    assert scores["checkpoints"]["software"][0]["commit"] == "0123456789ab"
    page = (study.results / "report.html").read_text()
    assert re.search("Trained with: [^<]*0123456789ab", page)
    assert not re.search("Scored with: [^<]*0123456789ab", page)


@pytest.mark.parametrize(
    ("overlay", "corpus", "count"),
    [
        ("{}", "generated", 5),
        ("{}", "wmt14", 5),
        (REFUSED_CORPUS, "own", 0),
        (f"{REFUSED_CORPUS}examples: 3", "own", 3),
    ],
)
def test_a_users_own_corpus_is_quoted_only_on_request(overlay, corpus, count):
    assert study_with(*FILES, overlay).config.examples_of(corpus) == count
