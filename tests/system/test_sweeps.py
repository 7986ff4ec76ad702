"""Sweeps and tables on the validation set, through the real workflow."""

import shutil

import pandas as pd
import pytest
import quick
from helpers import segmenter_in

from renewnat.files import read_json, read_lines

SWEEPS = """
seeds: [1, 2]
timing: {sentences: 8, batch: 4, batch_sizes: [1, 2, 8], warmup: 1, idle_only: false}
variants:
  rate: {like: glat+renewnat, sweep: {training.learning_rate: [1e-6, 0.01]}}
  alpha: {like: rate, sweep: {decoding.alpha: [0.1, 1], decoding.rule: [null, remove_repeats]}}
  oracle: {like: rate, decoding: {length: oracle}}
tables:
  both: null
  swept: {rows: [rate, alpha, oracle], baseline: rate, timed: true, noise: true}
"""


@pytest.fixture(scope="module")
def swept(quick_study, tmp_path_factory):
    folder = shutil.copytree(quick_study.folder, tmp_path_factory.mktemp("a") / "b", symlinks=True)
    before = set(folder.glob("work/runs/*"))
    study = quick.Quick(folder)
    study.plan = study.command("plan", overlay=SWEEPS).stdout.decode()
    study.output = study.succeeds(overlay=SWEEPS)
    study.new_runs = {
        run.name.rpartition("-")[0]: run for run in set(folder.glob("work/runs/*")) - before
    }
    study.candidates = pd.read_csv(study.results / "appendix/table-swept-candidates.csv")
    return study


def test_the_validation_set_chooses_and_the_appendix_shows_every_candidate(swept):
    for variant, count in (("rate", 2), ("alpha", 4)):
        rivals = swept.candidates[swept.candidates["variant"] == variant]
        assert len(rivals) == count and rivals["valid_sacrebleu"].notna().all()
        assert rivals.index[rivals["chosen"]].tolist() == [rivals["valid_sacrebleu"].idxmax()]
    (chosen,) = swept.candidates.query("variant == 'rate' and chosen")["candidate"]
    table = (swept.results / "tables/table-swept.md").read_text().replace("\\", "")
    assert f"of 2 candidates for rate, the validation set chose {chosen}." in table
    assert (
        "missing" not in table
        and "have no scores" not in (swept.results / "report.html").read_text()
    )


def test_a_candidate_that_lost_gets_no_other_seed_and_never_meets_the_test_set(swept):
    rates = swept.candidates.query("variant == 'rate'").set_index("chosen")["run"]
    winner, loser = rates[True], rates[False]
    assert swept.new_runs.keys() == {loser, winner, winner.replace("seed1", "seed2")}
    kinds = {result.name.partition("-")[0] for result in swept.new_runs[loser].glob("results/*")}
    assert kinds == {"tuning", "valid"}
    assert [file.parent.name for file in swept.results.glob(f"**/{loser}*")].count("runs") == 0

    # Of the four ways to decode the winner, one translates the test set.
    (translations,) = swept.new_runs[winner].glob("results/translations-*")
    systems = sorted(file.stem[:13] for file in translations.glob("*.txt"))
    assert systems == ["torch", "variant-alpha", "variant-oracl"]
    (timing,) = map(read_json, swept.results.glob("scores/timing/*"))
    assert [(each["run"], each["system"][:13]) for each in timing["latencies"]] == [
        (winner, "torch"),
        (winner, "variant-alpha"),
    ]

    refused = swept.run(f"results/quick/scores/runs/{loser}.json", overlay=SWEEPS)
    assert refused.returncode and "lost a sweep" in refused.stdout


def test_a_default_decoding_that_may_have_lost_never_meets_the_test_set(quick_study, tmp_path):
    study = quick.Quick(shutil.copytree(quick_study.folder, tmp_path / "copy", symlinks=True))
    for results in study.folder.glob("work/runs/*/results/*"):
        if results.name.startswith(("translations-", "deployed-")):
            shutil.rmtree(results)
    study.succeeds(
        overlay="""
variants:
  npd: {like: glat+renewnat, sweep: {decoding.length_beam: [1, 5]}}
  beam: {like: teacher, sweep: {decoding.beam: [1, 4]}}
  gold: {like: npd, label: Gold, latex_label: Gold, decoding: {length: oracle, length_beam: 1}}
tables: {both: {rows: [beam, npd, gold], baseline: beam}}
"""
    )
    written = [*study.folder.glob("work/runs/*/results/translations-*/*.txt")]
    written += study.folder.glob("work/runs/*/results/deployed-*/*.txt")
    assert sorted(file.stem.split("-")[1] for file in written) == ["beam", "gold", "npd"]
    card = (study.results / "models" / quick.STUDENT / "README.md").read_text()
    assert "`variant-npd-" in card and "`torch`" not in card
    tested = pd.read_csv(study.results / "tables/summary.csv").dropna(subset="sacrebleu")
    assert len(tested) == 3 and tested["system"].str.endswith("(oracle length)").sum() == 1
    assert "Gold (oracle length)" in (study.results / "tables/table-both.tex").read_text()


def test_the_summary_has_validation_scores_and_no_test_score_of_a_loser(swept):
    summary = pd.read_csv(swept.results / "tables/summary.csv")
    (loser,) = swept.candidates.query("variant == 'rate' and not chosen")["run"]
    assert summary["valid_sacrebleu"].notna().all()
    assert summary["sacrebleu"][summary["run"] == loser].isna().tolist() == [True]


def test_the_plan_counts_the_candidates_and_one_winners_other_seeds(swept):
    assert "3 of 4 runs to train" in swept.plan and "have no winner yet" in swept.plan
    assert "0 of 4 runs to train" in swept.command("plan", overlay=SWEEPS).stdout.decode()
    assert "Nothing to be done" in swept.succeeds(overlay=SWEEPS)


def test_an_oracle_row_is_marked_has_the_references_lengths_and_is_not_timed(swept):
    (line,) = [
        line
        for line in (swept.results / "tables/table-swept.md").read_text().splitlines()
        if line.startswith("| oracle")
    ]
    assert [cell.strip() for cell in line.split("|")[-4:-1]] == ["-"] * 3
    pieces = next(swept.results.glob("translations/*seed1/pieces/variant-oracle*"))
    (corpus,) = swept.folder.glob("work/corpora/*")
    segmenter = segmenter_in(corpus / "subwords")
    expected = [len(segmenter.split(line)) for line in read_lines(corpus / "text/test.en")]
    assert [len(line.split()) for line in read_lines(pieces)] == expected


def test_speed_at_several_batch_sizes_is_one_figure(swept):
    points = pd.read_csv(swept.results / "figures/batches-swept.csv")
    assert points.groupby("model")["batch"].agg(list).to_dict() == {
        "rate": [1, 2, 8],
        "alpha": [1, 2, 8],
    }
    assert (swept.results / "figures/batches-swept.png").stat().st_size > 10_000


def test_a_study_of_tables_on_the_validation_set_never_translates_the_test_set(
    quick_study, tmp_path
):
    study = quick.Quick(shutil.copytree(quick_study.folder, tmp_path / "copy", symlinks=True))
    tested = pd.read_csv(study.results / "tables/summary.csv").set_index(["run", "decoding"])
    for translations in study.folder.glob("work/runs/*/results/translations-*"):
        shutil.rmtree(translations)
    study.succeeds(overlay="tables: {both: {split: valid}}")
    assert not [*study.folder.glob("work/runs/*/results/translations-*")]
    assert "Measured on the validation set" in (study.results / "tables/table-both.md").read_text()
    expected = tested["valid_sacrebleu"][[(quick.TEACHER, "beam"), (quick.STUDENT, "torch")]]
    table = pd.read_csv(study.results / "tables/table-both.csv")
    assert table["sacrebleu"].tolist() == expected.tolist()


def test_with_no_updates_a_stored_model_is_a_row_and_nothing_trains(quick_study, tmp_path):
    model = quick_study.results / "models" / quick.STUDENT
    overlay = f"""
variants:
  stored: {{parent: '{model}', training: {{updates: 0}}}}
  ruled: {{like: stored, decoding: {{rule: remove_repeats}}}}
tables: {{both: {{rows: [stored, ruled], baseline: stored}}}}
"""
    study = quick.Quick(tmp_path)
    assert "rule train" not in study.succeeds(overlay=overlay)
    (ours,) = study.results.glob("translations/*/torch.txt")
    theirs = quick_study.results / "translations" / quick.STUDENT / "torch.txt"
    assert ours.read_text() == theirs.read_text()
    assert b"finished" in study.command("status").stdout


def test_the_default_value_may_be_a_candidate_and_another_tables_row(quick_study, tmp_path):
    overlay = """
variants:
  rate: {like: glat+renewnat, sweep: {training.learning_rate: [0.005, 1e-7]}}
tables: {noisy: {rows: [teacher, rate], baseline: teacher, noise: true}}
"""
    study = quick.Quick(shutil.copytree(quick_study.folder, tmp_path / "copy", symlinks=True))
    assert study.succeeds(overlay=overlay).count("rule train:") == 1
    assert "missing" not in (study.results / "tables/noise-noisy.md").read_text()
