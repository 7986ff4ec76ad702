"""A table shows what makes its rows differ, and says nothing of what the study lacks."""

import pandas as pd
import pytest
from helpers import ROOT, study_with
from made_up import write_scores
from reports import ONLY_GLAT, table

from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json
from renewnat.stages.report import build
from renewnat.study import retrain

MIXED = """
variants:
  greedy: {like: transformer, decoding: {beam: 1}}
  quick: {like: glat, decoding: {engine: native}}
  tuned: {parent: glat, training: {updates: 30}}
tables: {own: {rows: [greedy, quick, tuned], baseline: greedy, timed: true}}
"""
UNTRAINED = "variants: {w: {parent: glat, training: {updates: 0}}, v: {%s}}"


def notes(folder, name):
    return (folder / f"tables/{name}.md").read_text().replace("\\", "")


def test_an_own_table_shows_each_rows_engine_and_search(tmp_path):
    write_scores(tmp_path, ONLY_GLAT, MIXED)
    shown = {label: cells[1] for label, cells in table(tmp_path, "table-own").items()}
    assert shown == {"greedy": "fairseq, greedy", "quick": "native int8", "tuned §": "torch"}
    build.write(tmp_path, "speed-own")
    points = pd.read_csv(tmp_path / "figures/speed-own.csv")
    assert set(points["decoder"]) == {"greedy", "native", "torch"}


def test_a_note_shows_them_where_the_columns_leave_them_out(tmp_path):
    write_scores(tmp_path, ONLY_GLAT, MIXED, "tables: {own: {columns: [speedup]}}")
    build.write(tmp_path, "table-own")
    assert "greedy: fairseq, greedy. quick: native int8. tuned: torch." in notes(
        tmp_path, "table-own"
    )


def test_a_fine_tuned_rows_updates_come_after_its_parents(tmp_path):
    write_scores(tmp_path, ONLY_GLAT, MIXED)
    assert table(tmp_path, "table-own")["tuned §"][2] == "parent's + 30"
    (file,) = tmp_path.glob("scores/runs/*.tuned.*")
    write_json(file, read_json(file) | {"parents_updates": [1500]})
    assert table(tmp_path, "table-own")["tuned §"][2] == "1,500 + 30"


def test_greedy_search_is_not_called_beam_search(tmp_path):
    write_scores(tmp_path, ONLY_GLAT, "decoding: {beam: 1}")
    build.write(tmp_path, "table1")
    assert "in fairseq's greedy search" in notes(tmp_path, "table1")


def test_without_a_transformer_no_note_speaks_of_one(tmp_path):
    (tmp_path / "text").write_text("A line.\n")
    given = f"{{source: {tmp_path}/text, target: {tmp_path}/text, tokenized: false}}"
    write_scores(
        tmp_path, ONLY_GLAT, f"{{train_baseline: false, distilled: {{generated.de-en: {given}}}}}"
    )
    build.write(tmp_path, "table1")
    assert "teacher" not in notes(tmp_path, "table1") and "fairseq" not in notes(tmp_path, "table1")
    assert "There is no speed-up" in notes(tmp_path, "table1")


def test_a_speed_figures_csv_has_the_batch_size_that_was_timed():
    study = ROOT / "results/reference/student"
    (timing,) = map(read_json, study.glob("scores/timing/*.json"))
    points = pd.read_csv(study / "figures/speed-student.csv")
    timed = [entry["batch"] for kind in ("latencies", "batched") for entry in timing[kind]]
    assert points["batch"].tolist() == timed and len(set(timed)) > 2


def test_any_of_the_papers_tables_can_be_had_on_the_validation_set():
    study = study_with("tables: {layers: {like: table2, split: valid}}")
    rows = study.artifacts["table-layers"]
    assert [row.but(split="test") for row in rows] == study.artifacts["table2"]
    assert study.validated() == study.runs_of("table2")


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("tables: {t: {like: table2, rows: [glat], baseline: glat}}", "or else only like"),
        ("tables: {t: {like: table1, split: valid, timed: true}}", "use the test set"),
        ("timing: {batch_sizes: [1, 512]}", "raise sentences to at least 512"),
        ("variants: {v: {sweep: {learning_rate: [1]}}}", "like training.learning_rate"),
        ("variants: {v: {sweep: {training.learning_rat: [1]}}}", "did you mean 'learning_rate'"),
        ("variants: {v: {sweep: {training.learning_rate: []}}}", "at least one value"),
        ("variants: {v: {sweep: {training.learning_rate: [1e-3, 0.001]}}}", "the same system"),
        ("variants: {v: {sweep: {training.cmlmc_share: [0.1, 0.2]}}}", "that this row uses"),
        ("variants: {v: {sweep: {decoding.alpha: [0.5, 2]}}}", "variants.v.sweep is not valid"),
        ("variants: {v: {training: {updates: 0}}}", "variants.v.training: give it updates"),
        (UNTRAINED % "like: w, training: {draft_loss: oaxe}", "give it updates"),
        (UNTRAINED % "like: null, parent: w", "give it updates"),
        ("variants: {v: {sweep: {decoding.length: [predicted, oracle]}}}", "cannot compete"),
    ],
)
def test_a_mistake_in_a_table_or_a_sweep_is_named_before_any_training(overlay, message):
    with pytest.raises(RenewNATError, match=message):
        study_with(
            "{variants: {v: {like: glat+renewnat}}, tables: {u: {rows: [v], baseline: v}}}", overlay
        )


def test_a_new_candidate_leaves_the_others_runs_and_decodings_share_a_run():
    def candidates(rates):
        sweep = f"{{training.learning_rate: {rates}, decoding.alpha: [0.1, 0.2]}}"
        variants = f"variants: {{v: {{like: glat+renewnat, sweep: {sweep}}}}}"
        study = study_with(variants, "tables: {u: {rows: [v], baseline: v}}")
        return [study.named[row.runs[0]].id for row in study.sweeps["v.generated.de-en"]]

    before, after = candidates([0.1, 0.2]), candidates([0.3, 0.1, "2e-1"])
    assert after[2:] == before and len(set(before)) == 2


def test_a_parent_that_is_a_row_only_on_validation_is_not_tested():
    study = study_with(
        ROOT / "configs/check.yaml",
        "artifacts: {table1: null, table4: null}",
        "variants: {child: {parent: glat}}",
        "tables: {a: {rows: [glat], baseline: glat, split: valid}}",
        "tables: {b: {rows: [child], baseline: child}}",
    )
    assert study.tested() == ["generated.de-en.teacher", "generated.de-en.glat.N2.child.seed1"]


@pytest.mark.parametrize(
    "change",
    [
        "decoding: {rule: remove_repeats}",
        "decoding: {length: oracle}",
        "sweep: {decoding.length_beam: [1, 5]}",
    ],
)
def test_retrain_refuses_a_row_that_only_decodes_in_another_way(change):
    ruled = f"variants: {{ruled: {{like: glat, {change}}}}}"
    with pytest.raises(RenewNATError, match="has nothing to train"):
        retrain.runs_of(study_with(ruled), "ruled")
