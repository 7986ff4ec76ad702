"""The committed studies."""

import csv
import re
import shutil

import pandas as pd
import pytest
from helpers import ROOT, renewnat, scores_printed, study_with

from renewnat.files import read_json
from renewnat.stages.evaluate.significance import paired_bootstrap
from renewnat.stages.report import build
from renewnat.stages.report.results import Results

REFERENCE = ROOT / "results/reference"
MULTI30K = REFERENCE / "multi30k"
CONFIGS = {
    "multi30k": ["multi30k", "multi30k-parts"],
    "student": ["student"],
    "methods": ["student", "methods"],
    "iwslt15": ["iwslt15"],
}
FEWEST_FILES = {"multi30k": 31, "student": 5, "methods": 14, "iwslt15": 20}


def rows_of(file):
    """A table's cells, without its caption, its notes and its layout."""
    lines = file.read_text().splitlines()
    if file.suffix == ".csv":
        rows = list(csv.reader(lines))
    elif file.suffix == ".md":
        rows = [line.split("|") for line in lines if re.match(r"\|(?![-:])", line)]
    else:
        rows = [line.split(" & ") for line in lines if " & " in line and line.endswith("\\\\")]
    assert rows, file
    return [[cell.strip() for cell in row] for row in rows]


@pytest.mark.parametrize("study", CONFIGS)
def test_a_studys_scores_rebuild_the_rows_and_numbers_of_its_tables(study, tmp_path):
    folder = REFERENCE / study
    shutil.copytree(folder / "scores", tmp_path / "scores")
    assert renewnat("report", tmp_path).returncode == 0
    committed, rebuilt = (
        [*each.glob("tables/*"), *each.glob("figures/*.csv"), *each.glob("appendix/*.csv")]
        for each in (folder, tmp_path)
    )
    assert len(committed) == len(rebuilt) >= FEWEST_FILES[study]
    for file in committed:
        assert rows_of(tmp_path / file.relative_to(folder)) == rows_of(file), file
    for file in tmp_path.rglob("*.md"):
        assert file.read_text().count("\n- ") <= 5, f"{file.name} has more than five notes"


@pytest.mark.parametrize("study", CONFIGS)
def test_a_study_is_small_holds_no_corpus_text_and_has_the_runs_of_todays_config(
    study, monkeypatch
):
    monkeypatch.chdir(ROOT)  # the included teacher's path is relative
    folder = REFERENCE / study
    size = 0
    for file in folder.rglob("*"):
        if file.relative_to(folder).parts[0] not in ("model", "peer", "teacher"):
            size += file.stat().st_size
    assert size < 5_000_000
    runs = [read_json(file) for file in folder.glob("scores/runs/*.json")]
    assert runs and not any(run["examples"] for run in runs)
    assert not any(run.get("quoted", {}).get("sources") for run in runs)
    configs = (ROOT / f"configs/{name}.yaml" for name in CONFIGS[study])
    assert {run["id"] for run in runs} == set(study_with(*configs).by_id)


@pytest.mark.parametrize("name", [f"table{number}" for number in range(1, 6)])
def test_every_row_is_measured_at_one_budget_and_renewnat_is_tested_against_its_base(name):
    table = pd.read_csv(MULTI30K / f"tables/{name}.csv")
    assert table["tokenized_bleu"].notna().all()
    assert table["p"].notna().equals(table["model"].str.contains("RenewNAT"))
    assert set(table.loc[table["model"] != "Pretrained teacher", "updates"]) == {5000}
    assert "missing" not in (MULTI30K / f"tables/{name}.md").read_text()


def test_the_students_table_in_the_docs_is_its_studys():
    table = pd.read_csv(REFERENCE / "student/tables/table-student.csv", index_col="model")
    rows = scores_printed("docs/student.md", "| German to English, test_2016_flickr")
    assert len(rows) >= 4
    for model, shown in rows.items():
        assert shown == [f"{value:.2f}" for value in table.loc[model, ["sacrebleu", "chrf"]]]


def test_the_ted_studys_gain_in_the_docs_is_its_tables():
    table = pd.read_csv(REFERENCE / "iwslt15/tables/table-ted.csv", index_col="model")
    gain, low, high = table.loc["GLAT + RenewNAT", ["gain", "gain_low", "gain_high"]]
    assert f"{gain:+.2f} [{low:+.2f}, {high:+.2f}]" in (ROOT / "docs/results.md").read_text()
    assert not Results(REFERENCE / "iwslt15").missing


def test_the_oaxe_table_in_the_docs_is_rebuilt_from_its_scores(tmp_path):
    shutil.copytree(REFERENCE / "oaxe/scores", tmp_path / "scores")
    build.write(tmp_path, "table-second-stage")
    table = pd.read_csv(tmp_path / "tables/table-second-stage.csv")
    page = (ROOT / "docs/results.md").read_text().replace("**", "")
    assert len(table) == 6
    for row in table.iloc[1:].itertuples():
        gain = f"{row.gain:+.2f} [{row.gain_low:+.2f}, {row.gain_high:+.2f}]"
        assert f"| {row.model} | {row.sacrebleu:.2f} | {gain} | {row.repetition:.1f} |" in page


def test_the_committed_renewnat_model_is_the_best_seed_on_validation_and_is_small():
    # The OaXE study scores the committed model as it is.
    (stored,) = REFERENCE.glob("oaxe/scores/runs/*.stored.*.json")
    seeds = MULTI30K.glob("scores/runs/*.glat-renewnat.N6-K2.seed?.json")
    scores = [read_json(file)["valid_sacrebleu"] for file in seeds]
    assert len(scores) == 3
    assert read_json(stored)["valid_sacrebleu"] == max(scores)
    weights = [*REFERENCE.glob("multi30k/model/**/*"), *REFERENCE.glob("multi30k/teacher/**/*")]
    assert sum(file.stat().st_size for file in weights) < 25_000_000


@pytest.mark.parametrize("base", ["Vanilla NAT", "GLAT", "GLAT + DSLP"])
def test_the_readme_and_the_docs_give_table_1_of_multi30k(base):
    table = pd.read_csv(MULTI30K / "tables/table1.csv", index_col="model")
    renewed, with_npd = f"{base} + RenewNAT", " w/ NPD (m=5)"
    assert len(table) == 14
    assert set(table.drop("Pretrained teacher")["seeds"]) == {3}
    bleu = table["sacrebleu"].map("{:.2f}".format)
    readme = (ROOT / "README.md").read_text()
    assert f"| Transformer w/ KD | {bleu['Transformer w/ KD']} | | 1.0x |" in readme
    for model in base, renewed:
        speedup = table.loc[model, "speedup"]
        assert f"| {model} | {bleu[model]} | {bleu[model + with_npd]} | {speedup:.1f}x |" in readme
    cells = [base, bleu[base], bleu[renewed]]
    for model in renewed, renewed + with_npd:
        gain, low, high = table.loc[model, ["gain", "gain_low", "gain_high"]]
        cells.append(f"{gain:+.2f} [{low:+.2f}, {high:+.2f}]")
    assert " | ".join(cells) in (ROOT / "docs/results.md").read_text().replace("**", "")


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("N6-K2", "N6-K3"),
        ("N6-K2", "N6-K4"),
        ("N12-K4", "N6-K2"),
        ("N12-K6", "N6-K2"),
        ("N12-K8", "N6-K2"),
        ("N6-K2", "N6-K2.mixed_tokens"),
        ("N6-K2", "N6-K2.renew_completely"),
    ],
)
def test_the_docs_compare_two_ablations_as_their_scores_do(better, worse):
    results = Results(MULTI30K)
    rows = {row.runs: row for row in results.artifacts["table2"] + results.artifacts["table3"]}
    first, second = (
        rows[(f"multi30k.de-en.glat-renewnat.{ablation}.seed1",)] for ablation in (better, worse)
    )
    lead = paired_bootstrap(results.statistics(first), results.statistics(second))
    page = (ROOT / "docs/results.md").read_text().replace("+", "")
    assert f"{lead.value:.2f} [{lead.low:.2f}, {lead.high:.2f}]" in page
