"""Simulated scores at the paper's own values and test sizes."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, study_with
from made_up import noisy_sentences, write_scores

from renewnat.files import read_json, write_json
from renewnat.stages.report import build
from renewnat.stages.report.paper import published_bleu
from renewnat.stages.report.reproduction import reproduction
from renewnat.stages.report.results import Results

PAPER, PART = ROOT / "configs/paper.yaml", ROOT / "configs/wmt16.yaml"
SIZES = {"wmt14": 3003, "wmt16": 1999, "iwslt14": 6750}
NO_FIGURES = "artifacts: {figure2: null, figure3: null}"


def simulate(folder, *overlays, renewnat=0, spread=0):
    """`renewnat` is added to the scores of the models that renew."""
    published, random = {}, np.random.default_rng(0)
    for table, rows in study_with(*overlays).artifacts.items():
        scores = published_bleu(table) if table.startswith("table") else {}
        for row in (row for row in rows if (row.label, row.direction) in scores):
            for run in row.runs:
                published.setdefault((run, row.system), scores[row.label, row.direction])

    def sentences(run, system):
        count = SIZES[run.direction.corpus]
        score = published.get((run.name, system), 30) + random.normal(0, spread)
        hardness = np.random.default_rng(1).normal(size=count)
        return noisy_sentences(score + renewnat * run.renews, count, random, hardness)

    write_scores(folder, *overlays, sentences=sentences)
    return reproduction(Results(folder))


def test_the_papers_own_scores_are_a_reproduction(tmp_path):
    found = simulate(tmp_path, PAPER, NO_FIGURES)
    assert found.answer == "yes" and {check.outcome for check in found.checks} == {"holds"}
    assert sum(check.table == "table1" for check in found.checks) == 4 * (10 + 6)
    smallest = min(found.checks, key=lambda check: abs(check.published))
    assert smallest.kind == "gain" and smallest.measured.p > 0.05  # and yet it is reproduced


def test_the_first_experiment_has_three_of_the_papers_runs_and_shows_its_scores(tmp_path):
    first = ROOT / "configs/iwslt14.yaml"
    runs = study_with(first).runs
    assert len(runs) == 3 and runs.keys() <= study_with(PAPER).runs.keys()
    found = simulate(tmp_path, first)
    assert [(check.model, check.kind, check.published) for check in found.checks] == [
        ("GLAT", "score", 32.49),
        ("GLAT + RenewNAT (N=6, K=2)", "score", 33.00),
        ("GLAT + RenewNAT (N=6, K=2)", "gain", 0.51),
    ]
    build.write(tmp_path, "report")
    page = (tmp_path / "report.html").read_text()
    assert found.answer == "yes" and all(check.ours in page for check in found.checks)


def test_scores_with_renewnat_one_bleu_lower_are_no_reproduction(tmp_path):
    found = simulate(tmp_path, PAPER, NO_FIGURES, renewnat=-1)
    assert found.answer == "no"
    assert {check.outcome for check in found.checks if check.kind == "gain"} == {"lower"}


@pytest.mark.parametrize(("renewnat", "answer"), [(0, "yes"), (-1, "no")])
def test_three_seeds_that_differ_get_the_right_verdict_on_reproduction(tmp_path, renewnat, answer):
    assert simulate(tmp_path, PART, NO_FIGURES, renewnat=renewnat, spread=0.15).answer == answer
    build.write(tmp_path, "report")
    page = (tmp_path / "report.html").read_text()
    assert page.index(f"<strong>{answer.capitalize()}.") < page.index('<h2 id="claims">')
    rows = pd.read_csv(tmp_path / "tables/reproduction.csv").set_index(
        ["model", "direction", "kind"]
    )
    row = rows.loc["GLAT + RenewNAT w/ NPD (m=5)", "wmt16.en-ro", "gain"]
    assert row["published"] == 1.21 and row["measured"] == pytest.approx(1.21 + renewnat, abs=0.4)


def test_wide_intervals_or_a_missing_run_decide_nothing(tmp_path):
    assert simulate(tmp_path, PART, NO_FIGURES, "seeds: [1, 2]", spread=1).answer == "undecided"
    simulate(tmp_path, PART, NO_FIGURES, "seeds: [1]")
    file = tmp_path / "scores/runs/wmt16.en-ro.glat.N6.seed1.json"
    write_json(file, read_json(file) | {"id": "another run"})
    assert reproduction(Results(tmp_path)).answer == "undecided"


@pytest.mark.parametrize("overlay", ["directions: [multi30k.de-en]", "ablations: {raw: true}"])
def test_runs_on_other_text_are_not_compared_with_the_paper(tmp_path, overlay):
    only_table4 = "artifacts: {table1: null}"
    write_scores(tmp_path, PART, NO_FIGURES, only_table4, overlay)
    assert reproduction(Results(tmp_path)) is None


def test_students_that_inherit_weights_are_named_and_not_compared_with_the_paper(tmp_path):
    scaled = "presets: {wmt16: {nat: {network: {form: scaled}}}}"  # the authors' form cannot
    write_scores(tmp_path, PART, NO_FIGURES, scaled, "distillation: {inherit: true}")
    assert reproduction(Results(tmp_path)) is None
    build.write(tmp_path, "table1")
    table = (tmp_path / "tables/table1.md").read_text()
    note = table.partition("These rows start from the teacher's weights")[2].partition(". ")[0]
    assert "; GLAT;" in note and "; GLAT + RenewNAT;" in note and "teacher" not in note.lower()
