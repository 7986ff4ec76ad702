"""The committed Multi30k study."""

import re
import shutil

import pandas as pd
import pytest
from helpers import ROOT, renewnat, study_with

from renewnat.files import read_json

REFERENCE = ROOT / "results/reference/multi30k"


def test_its_tables_are_rebuilt_exactly_from_its_scores(tmp_path):
    shutil.copytree(REFERENCE / "scores", tmp_path / "scores")
    assert renewnat("report", tmp_path).returncode == 0
    committed = [*REFERENCE.glob("tables/*"), *REFERENCE.glob("figures/*.csv")]
    assert len(committed) == len([*tmp_path.glob("tables/*"), *tmp_path.glob("figures/*.csv")]) > 30
    for file in committed:
        assert (tmp_path / file.relative_to(REFERENCE)).read_text() == file.read_text()


def test_it_is_small_holds_no_corpus_text_and_has_the_runs_of_todays_config():
    assert sum(file.stat().st_size for file in REFERENCE.rglob("*")) < 5_000_000
    runs = [read_json(file) for file in REFERENCE.glob("scores/runs/*.json")]
    assert runs and not any(run["examples"] for run in runs)
    assert {run["id"] for run in runs} == set(study_with(ROOT / "configs/multi30k.yaml").runs)


@pytest.mark.parametrize("name", [f"table{number}" for number in range(1, 6)])
def test_every_row_is_measured_at_one_budget_and_renewnat_is_tested_against_its_base(name):
    table = pd.read_csv(REFERENCE / f"tables/{name}.csv")
    assert table["tokenized_bleu"].notna().all()
    assert table["p"].notna().equals(table["model"].str.contains("RenewNAT"))
    assert set(table.loc[~table["model"].str.startswith("Transformer"), "updates"]) == {2000}
    assert "missing" not in (REFERENCE / f"tables/{name}.md").read_text()


def test_the_readmes_headline_is_table_1():
    table = pd.read_csv(REFERENCE / "tables/table1.csv", index_col="model")
    text = (ROOT / "README.md").read_text().replace("**", "").replace(" (not in the paper)", "")
    rows = re.findall(r"^\| (.+?) \| (.+) \| (.+) \| (.+)x \| (.+)x \|$", text, re.MULTILINE)
    assert len(rows) == 4
    for model, *shown in rows:
        renewing = table.loc[f"{model} + RenewNAT", ["sacrebleu", "speedup", "onnx_speedup"]]
        assert shown == [f"{value:.1f}" for value in (table.loc[model, "sacrebleu"], *renewing)]
