"""The verdicts on the paper's claims, from made-up scores whose right reading is known."""

import pandas as pd
import pytest
from made_up import as_in_the_paper, write_scores
from reports import ONLY_GLAT, REAL, SEEDS, table, verdicts

from renewnat.files import read_json, write_json
from renewnat.stages.report import build
from renewnat.stages.report.claims import claims
from renewnat.stages.report.results import Results


def test_scores_like_the_papers_support_every_claim(tmp_path):
    write_scores(tmp_path, REAL, SEEDS)
    assert list(verdicts(tmp_path).values()) == ["supported"] * 12


@pytest.mark.parametrize(
    ("right", "verdict"),
    [
        (as_in_the_paper, "for, one seed"),
        (lambda *system: 25 - as_in_the_paper(*system), "against, one seed"),
        (lambda *_: 10, "unclear, one seed"),
    ],
)
def test_one_seed_has_verdicts_of_its_own(tmp_path, right, verdict):
    write_scores(tmp_path, REAL, right=right)
    found = verdicts(tmp_path)
    assert found.pop("It has about the speed and the size of its base model.") == "for, one seed"
    assert set(found.values()) == {verdict}


def test_seeds_that_disagree_support_nothing_and_each_ones_gain_is_shown(tmp_path):
    gains = {1: 4, 2: 5, 3: -4}
    write_scores(
        tmp_path,
        REAL,
        "seeds: [1, 2, 3]",
        ONLY_GLAT,
        right=lambda run, _: 10 + run.renews * gains[run.seed],
    )
    assert verdicts(tmp_path)["RenewNAT improves on GLAT."] == "not significant"
    assert "†" not in table(tmp_path, "table1")["GLAT + RenewNAT"][1]
    row = pd.read_csv(tmp_path / "tables/table1.csv", index_col="model").loc["GLAT + RenewNAT"]
    assert row["gain_by_seed"] == "seed 1: +20.00; seed 2: +25.00; seed 3: -20.00"
    assert row["gain_low"] < 0 < row["gain"] < row["gain_high"]
    build.write(tmp_path, "report")
    assert "by seed +20.00, +25.00, -20.00" in (tmp_path / "report.html").read_text()


def test_renewing_nothing_is_said_seed_by_seed(tmp_path):
    write_scores(tmp_path, REAL, SEEDS, ONLY_GLAT, alpha=lambda run: 0.5 * (run.seed == 1))
    assert table(tmp_path, "table1")["GLAT + RenewNAT"][1].endswith("†‡")
    assert (
        "‡ GLAT + RenewNAT, multi30k DE→EN: seed 2." in (tmp_path / "tables/table1.md").read_text()
    )
    claim = claims(Results(tmp_path))[1]
    assert claim.verdict == "supported" and claim.findings[0].result.endswith("draft of seed 2")


@pytest.mark.parametrize(
    ("right", "verdict"),
    [
        (lambda *system: 25 - as_in_the_paper(*system), "contradicted"),
        (lambda *_: 10, "not significant"),
    ],
)
def test_scores_unlike_the_papers_support_no_claim_about_quality(tmp_path, right, verdict):
    write_scores(tmp_path, REAL, SEEDS, right=right)
    found = verdicts(tmp_path)
    assert found.pop("It has about the speed and the size of its base model.") == "supported"
    assert set(found.values()) == {verdict}


@pytest.mark.parametrize(("slow", "verdict"), [("glat", "contradicted"), ("ctc", "supported")])
def test_a_slow_model_of_the_papers_contradicts_the_claim_of_equal_speed(tmp_path, slow, verdict):
    write_scores(tmp_path, REAL, SEEDS, "base_models: [glat, ctc]")
    timing = read_json(tmp_path / "scores/timing/multi30k.de-en.json")
    for latency in timing["latencies"]:
        latency["mean_ms"] *= 1.2 if f"{slow}-renewnat" in latency["run"] else 1
    write_json(tmp_path / "scores/timing/multi30k.de-en.json", timing)
    assert verdicts(tmp_path)["It has about the speed and the size of its base model."] == verdict


def test_a_gain_that_the_draft_has_already_is_not_credited_to_renewal(tmp_path):
    write_scores(tmp_path, REAL, SEEDS, right=lambda run, _: 10 + 3 * run.renews)
    found = verdicts(tmp_path)
    assert found["RenewNAT improves on GLAT."] == "supported"
    assert found["Renewal improves on the model's own draft."] == "not significant"


def test_a_model_that_renews_nothing_is_marked_and_supports_nothing(tmp_path):
    write_scores(tmp_path, REAL, alpha=0)
    assert [cells[0] for cells in table(tmp_path, "table4").values()] == [
        "50.00",
        "65.00†‡",
        "50.00",
    ]
    assert set(verdicts(tmp_path).values()) == {"not tested"}
    write_scores(tmp_path, REAL, alpha=0, right=lambda *_: 10)
    assert set(verdicts(tmp_path).values()) == {"not tested"}


def test_a_claim_needs_all_its_rivals_and_leaves_out_a_bin_that_is_too_small(tmp_path):
    write_scores(tmp_path, REAL, SEEDS, "ablations: {layers: [[6, 2], [6, 4]], length_edges: [10]}")
    assert verdicts(tmp_path)["Of six decoder layers, two should renew."] == "not tested"
    claim = claims(Results(tmp_path))[-1]
    assert [finding.verdict for finding in claim.findings] == ["supported", None]
    assert claim.verdict == "supported" and "20 sentences" in claim.findings[1].result
    build.write(tmp_path, "figure3")
    gains = pd.read_csv(tmp_path / "figures/figure3.csv").fillna(-1)["gain_low"]
    assert gains.tolist() == pytest.approx([-1, -1, 15, -1])
