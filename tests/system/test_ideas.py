"""A researcher's next steps, each on a copy of the smallest study, which is finished."""

import re
import shutil
import subprocess
from functools import partial

import pandas as pd
import pytest
import smallest
import warm
from helpers import Workflow, example, renewnat, study_with
from safetensors import safe_open
from smallest import STUDENT, TEACHER

from renewnat.files import read_json
from renewnat.study.results import ResultFiles
from renewnat.study.retrain import targets

CONFIG = "--configfile", smallest.STUDY


@pytest.fixture
def copy(reference, tmp_path, monkeypatch):
    subprocess.run(["cp", "-a", f"{reference.folder}/.", tmp_path], check=True)
    monkeypatch.chdir(tmp_path)
    return Workflow(tmp_path, smallest.STUDY)


def trainings(output):
    return re.findall(r"^    log: work/logs/train/(.*)-\w+\.log", output, re.M)


def to_train(workflow):
    """As `run` has it, and `plan` must agree."""
    found = trainings(workflow.run("--dry-run").stdout)
    assert f"{len(found)} of 2 runs to train" in renewnat("plan", *CONFIG).stdout.decode()
    return sorted(found)


def test_a_retrained_row_is_a_new_run_and_the_old_one_stays_until_clean(copy):
    old = copy.folder / "work/runs" / copy.study.named[STUDENT].id
    refused = copy.run("--forcerun", "train")
    assert refused.returncode == 1 and "use `renewnat retrain ROW`" in refused.stdout
    tried = renewnat("retrain", "teacher", *CONFIG, "--dry-run").stderr.decode()
    assert f"{STUDENT} depends on that" in tried and not (copy.folder / "work/put-aside").exists()

    result = renewnat("retrain", "GLAT + RenewNAT", *CONFIG)
    assert result.returncode == 0, result.stderr.decode()
    (new,) = re.findall(r"\] train (\S+)", result.stderr.decode())
    assert new.startswith(STUDENT) and new != old.name and (old / "average.safetensors").exists()
    assert read_json(copy.results / f"scores/runs/{STUDENT}.json")["id"] == new
    assert "missing" not in (copy.results / "tables/table-both.md").read_text()

    assert renewnat("clean", "--yes").returncode == 0
    assert not old.exists() and to_train(copy) == []


@pytest.mark.parametrize("run", [TEACHER, STUDENT])
def test_a_deleted_run_trains_again_as_plan_says(copy, run):
    shutil.rmtree(copy.folder / "work/runs" / copy.study.named[run].id)
    assert to_train(copy) == [run]


def test_a_table_with_missing_cells_is_not_done_and_retrain_asks_for_no_other_run(copy):
    study = study_with(smallest.STUDY, "tables: {more: {rows: [glat, teacher], baseline: glat}}")
    assert targets(study, [study.named[STUDENT]])[1:] == ["table-both"]
    ResultFiles(copy.study).scores(STUDENT).path.unlink()
    assert "rule score:" in copy.run("results/smallest/tables/table-both.md", "--dry-run").stdout
    assert "rule score:" in copy.run("table-both", "--dry-run").stdout


def test_plan_and_retrain_look_into_the_scratch_folder_of_a_new_place(copy):
    options = *CONFIG, "--directory=new", "--config", f"cluster={{scratch: {copy.folder}/work}}"
    assert b"0 of 2 runs to train" in renewnat("plan", *options).stdout
    assert not (copy.folder / "new").exists()
    assert b"is put aside when" in renewnat("retrain", "teacher", "--dry-run", *options).stderr
    assert not (copy.folder / "new/work").exists() and not (copy.folder / "work/put-aside").exists()


def test_other_rows_are_scored_tested_and_drawn_with_no_training(copy):
    shutil.copy(copy.results / f"translations/{STUDENT}/torch.txt", "theirs.en")
    overlay = """
    variants:
      theirs: {translations: theirs.en}
      twice: {like: glat+renewnat, decoding: {passes: 2}}
    tables: {both: {rows: [teacher, glat+renewnat, theirs], timed: false}}
    artifacts: {figure2: [first]}
    ablations: {swept: [glat], figure2_rows: [teacher, twice]}
    """
    result = copy.run(overlay=overlay)
    assert result.returncode == 0 and trainings(result.stdout) == [], result.stdout

    teacher, ours, theirs = pd.read_csv(copy.results / "tables/table-both.csv").to_dict("records")
    for column in ("tokenized_bleu", "sacrebleu", "chrf", "repetition", "gain", "p"):
        assert theirs[column] == ours[column]
    assert (ours["in_paper"], theirs["in_paper"]) == (True, False)
    examples = (copy.results / "appendix/table-both-examples.md").read_text()
    said = partial(re.findall, string=examples, flags=re.M)
    assert said(r"^\| theirs +\| (.*)") == said(r"^\| GLAT \+ RenewNAT +\| (.*)") != []

    curves = pd.read_csv(copy.results / "figures/figure2.csv").groupby("model")["valid_sacrebleu"]
    scores = read_json(copy.results / f"scores/runs/{TEACHER}.json")
    assert curves.size().to_dict() == {teacher["model"]: 2, ours["model"]: 2, "twice": 2}
    assert curves.mean()[teacher["model"]] == pytest.approx(scores["valid_sacrebleu"])

    # fairseq saves the embeddings three times, and a second copy of each encoder layer.
    with safe_open(copy.folder / f"work/runs/{scores['id']}/average.safetensors", "np") as weights:
        used = r"encoder\.embed_tokens|.*(\.fc\d|_proj|layer_norm)\."
        names = [name for name in weights.keys() if re.match(used, name)]  # noqa: SIM118
        assert scores["parameters"] == sum(weights.get_tensor(name).size for name in names)


def test_a_snakefile_of_ten_lines_imports_the_workflow_and_reads_a_table(copy):
    snakefile = example("snakemake")
    assert len(snakefile.splitlines()) == 10
    snakefile = snakefile.replace("idea/tables/table-idea", "smallest/tables/table-both")
    (copy.folder / "Snakefile").write_text(snakefile + 'onstart:\n    print("Mine too.")\n')
    config = copy.folder / "idea.yaml"
    config.write_text(smallest.STUDY.read_text().replace("timed: true", "title: 010"))

    def snakemake(*arguments):
        command = [warm.python(), "-m", "snakemake", "--cores=2", *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    result = snakemake("bleu", "--config", "tokens_per_device=4000")
    assert result.returncode == 0 and "Mine too." in result.stdout, result.stdout
    assert set(re.findall(r"^(?:local)?rule (\S+):", result.stdout, re.M)) == {
        "write_table-both",
        "publish",
        "publish_file",
        "bleu",
    }
    assert "GLAT + RenewNAT" in (copy.folder / "bleu.csv").read_text()
    assert "Table both: 010." in (copy.results / "tables/table-both.md").read_text()
    assert not (copy.results / "report.html").exists()  # of the other config: so ours has started

    renamed = snakefile.replace("from renewnat\n", "from renewnat as nat_*\n")
    changed = "use rule train from renewnat as nat_train with:\n    priority: 5\n"
    (copy.folder / "Snakefile").write_text(renamed + changed)
    result = snakemake("bleu", "--dry-run", "--config", "seeds=[2]")
    assert trainings(result.stdout) == [STUDENT.replace("seed1", "seed2")], result.stdout

    (copy.folder / "bare.smk").write_text(snakefile.replace("    config: config\n", ""))
    assert "Add `config: config`" in snakemake("--snakefile=bare.smk", "--dry-run").stdout
    config.write_text(smallest.STUDY.read_text().replace("updates: 100", "updates: 10.000"))
    assert "10.000 may have a mark between thousands" in snakemake("--dry-run").stdout
