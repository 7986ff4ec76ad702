"""`renewnat clean`, on made-up runs."""

import os
import re
import shutil
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from random import Random

import pytest
from filelock import FileLock
from helpers import ROOT, renewnat, study_with

from renewnat.errors import RenewNATError
from renewnat.files import write_json
from renewnat.study import layout
from renewnat.study.clean import clean
from renewnat.study.edition import Edition
from renewnat.study.folders import register
from renewnat.study.plan import state
from renewnat.study.publishing import publish
from renewnat.study.results import ResultFiles

ONE_TABLE = """
artifacts: {table1: null, table2: null, table3: null, table4: null, table5: null}
ablations: {swept: [glat]}
"""
CHILD = "{variants: {v: {parent: vanilla}}, tables: {t: {rows: [glat, v], baseline: glat}}}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("results").mkdir()


@cache
def study_of(*overlays):
    return study_with(ONE_TABLE, *overlays)


def started(*overlays):
    study = study_of(*overlays)
    edition = Edition(ResultFiles(study))
    edition.create()
    register(edition.manifest)
    publish(study.config.study, edition.id)
    return study


def trained(*overlays, named=True):
    study = started(*overlays) if named else study_of(*overlays)
    for run in study.runs.values():
        files = layout.RunFiles(run.id)
        if not files.trained.exists():
            write_json(files.checkpoints / "run.json", run.model_dump(mode="json"))
            write_json(files.trained, {"spent": {"hours": 12.5}})
            write_json(layout.DatasetFiles(run.dataset_id).binarized / "data", {})
            write_json(layout.CorpusFiles(run.direction.corpus_id).text / "data", {})
    return study


def cleaned(yes=True):
    with redirect_stdout(StringIO()) as said:
        clean(lambda: yes)
    return said.getvalue().splitlines()


def left(kind="runs"):
    return {folder.name for folder in Path("work").glob(f"{kind}/*")}


def test_it_says_what_it_frees_and_frees_only_what_no_study_names():
    old, other, new = trained("seeds: [2]"), trained("{study: other, seeds: [3]}"), trained()
    spent, before = old.runs.keys() - new.runs.keys(), left()
    said = "\n".join(cleaned(yes=False))
    assert {*re.findall(r"work/runs/(\S+)", said)} == spent != set() and left() == before
    assert re.search(r"would free [\d.]+kB\.$", said)
    cleaned()
    assert left() == {*new.runs, *other.runs} and left("datasets") == {*new.texts.datasets}
    assert cleaned() == ["Nothing to free."]


def test_a_corpus_goes_with_its_last_run():
    trained("corpora: {generated: {max_length: 50}}")
    new = trained()
    cleaned()
    assert (left(), left("datasets"), left("corpora")) == (
        {*new.runs},
        {*new.texts.datasets},
        {*new.texts.corpora},
    )


def test_an_unfinished_run_its_teacher_a_parent_and_a_models_run_stay():
    named = trained(CHILD, named=False).named
    runs = {name.split(".", 2)[2]: run.id for name, run in named.items()}
    layout.RunFiles(runs["vanilla.N6.v.seed1"]).trained.unlink()
    Path("results/loose/models/generated.de-en.glat.N6.seed1").mkdir(parents=True)
    cleaned()
    assert left() == set(runs.values()) - {runs["glat-renewnat.N6-K2.seed1"]}


def test_it_refuses_while_a_workflow_runs():
    study = trained(named=False)
    with FileLock(layout.LOCKS / "demo.lock"), pytest.raises(RenewNATError, match="is at work"):
        cleaned()
    assert left() == {*study.runs}


def test_a_study_behind_a_link_counts_and_a_broken_link_is_refused():
    study = trained()
    Path("results/demo").rename("elsewhere")
    Path("results/demo").symlink_to("../elsewhere")
    assert cleaned() == ["Nothing to free."]
    shutil.rmtree("elsewhere")
    with pytest.raises(RenewNATError, match="broken link"):
        cleaned()
    assert left() == {*study.runs}


def test_the_runs_of_earlier_scores_stay_with_their_teacher_also_without_checkpoints():
    earlier = trained("presets: {tiny: {teacher: {seed: 2}}}")
    teacher, scored = (earlier.named[f"generated.de-en.{n}"] for n in ("teacher", "glat.N6.seed1"))
    record = {"id": scored.id, "teacher": teacher.id, "run": scored.model_dump(mode="json")}
    study = trained()
    write_json(layout.StudyFiles("demo").scores("runs", scored.name), record)
    for folder in Path("work/runs").glob("*/checkpoints"):
        shutil.rmtree(folder)
    cleaned()
    assert left() == {teacher.id, scored.id, *study.runs} and left("corpora") == {
        *study.texts.corpora
    }


def test_the_run_that_a_higher_budget_would_continue_stays():
    shorter = trained(named=False)
    started("presets: {tiny: {nat: {training: {updates: 999}}}}")
    cleaned()
    assert left() == {*shorter.runs}


@pytest.mark.parametrize("content", [{"mine": 1}, [1], "text"])
@pytest.mark.parametrize("name", ["runs/mine.json", "study.json"])
def test_a_stray_file_is_named_and_nothing_is_deleted(name, content):
    study = trained(named=False)
    write_json(Path("results/notes/scores", name), content)
    with pytest.raises(RenewNATError, match=f"notes/scores/{name} is damaged, or not RenewNAT's"):
        cleaned()
    assert left() == {*study.runs}


@pytest.mark.parametrize("answer", [b"", b"\n", b"n\n"])
def test_an_archived_studys_runs_are_listed_with_hours_and_user_and_stay_without_a_yes(answer):
    study = trained()
    shutil.copytree("results/demo", "archive")
    shutil.rmtree("results/demo")
    said = renewnat("clean", stdin=answer).stdout.decode()
    for id_ in study.runs:
        assert re.search(rf"{id_} +12\.50 +{Path.cwd()}/results/demo .*moved or deleted", said)
    assert left() == {*study.runs}


@pytest.mark.parametrize(("options", "answer"), [(["--yes"], b""), ([], b"y\n")])
def test_a_yes_deletes_and_a_dry_run_never_does(options, answer):
    study = trained(named=False)
    listed = renewnat("clean", "--dry-run", *options, stdin=answer).stdout.decode()
    assert listed.count("not recorded") == len(study.runs) and left() == {*study.runs}
    assert renewnat("clean", *options, stdin=answer).returncode == 0 and not left()


def enter(folder, scratch):
    (folder / "results").mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    scratch.mkdir(exist_ok=True)
    if not Path("work").exists():
        Path("work").symlink_to(scratch)


@pytest.mark.parametrize("moved", ["", "first/results/demo", "first/results", "first"])
def test_another_folders_runs_are_offered_only_once_it_has_vanished(tmp_path, moved):
    enter(tmp_path / "first", tmp_path / "scratch")
    first = trained("seeds: [2]")
    enter(tmp_path / "second", tmp_path / "scratch")
    second = trained()
    if moved:
        (tmp_path / moved).rename(tmp_path / "elsewhere")
    said = "\n".join(cleaned(yes=False))
    assert left() == {*first.runs, *second.runs}
    assert ("first/results/demo" in said) == bool(moved)


def test_a_copy_of_a_folder_is_started_once_so_that_clean_knows_it(tmp_path):
    enter(tmp_path / "first", tmp_path / "scratch")
    edition = Edition(ResultFiles(started()))
    assert not edition.needs_publishing()
    os.chdir(shutil.copytree(tmp_path / "first", tmp_path / "copy", symlinks=True))
    assert edition.needs_publishing()


SETTINGS = ["seeds: [1]", "seeds: [2]", CHILD, "corpora: {generated: {max_length: 50}}"]


@pytest.mark.parametrize("seed", range(6))
def test_whatever_happens_to_studies_their_runs_stay_and_no_others(tmp_path, seed):
    random, folders = Random(seed), [tmp_path / name for name in "abc"]
    studies = {}  # those in a results/, by their folders
    for step in range(40):
        enter(random.choice(folders), tmp_path / "scratch")
        here = sorted(path for path in studies if path.is_relative_to(Path.cwd()))
        action = random.choice(["start", "start", "rename", "copy", "move", "delete", "clean"])
        chosen = random.choice(here) if here else None
        if action == "start" or not chosen:
            name = random.choice(["one", "two"])
            studies[Path.cwd() / "results" / name] = trained(
                f"study: {name}", random.choice(SETTINGS)
            )
        elif action == "rename":
            studies[chosen.rename(chosen.with_name(f"renamed{step}"))] = studies.pop(chosen)
        elif action == "copy":
            studies[shutil.copytree(chosen, chosen.with_name(f"copy{step}"))] = studies[chosen]
        elif action == "move" and chosen.name in ("one", "two"):
            chosen.rename(tmp_path / f"archive{step}")
            del studies[chosen]
        elif action == "delete":
            shutil.rmtree(chosen)
            del studies[chosen]
        elif action == "clean":
            before = left()
            cleaned(yes=False)
            assert left() == before
            cleaned()
            runs = [run for study in studies.values() for run in study.runs.values()]
            assert left() == {run.id for run in runs}
            assert left("datasets") >= {run.dataset_id for run in runs}
            assert left("corpora") == {run.direction.corpus_id for run in runs}


def test_a_rehearsals_runs_are_no_earlier_form_of_the_real_ones():
    trained(ROOT / "configs/rehearsal.yaml")
    assert {state(run) for run in started().runs.values()} == {"new"}
    shutil.rmtree("results/rehearsal")
    cleaned()
    assert not left()
