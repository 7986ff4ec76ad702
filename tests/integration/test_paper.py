"""configs/paper.yaml against the paper's section on settings, and its authors' commands."""

import pytest
from helpers import ROOT, Workflow, study_with

PAPER = study_with(ROOT / "configs/paper.yaml")
RUNS = list(PAPER.runs.values())


def test_the_paper_config_has_the_papers_grid():
    directions = {name: PAPER.config.directions_of(name) for name in PAPER.artifacts}
    assert directions == {
        "table1": ["wmt14.en-de", "wmt14.de-en", "wmt16.en-ro", "wmt16.ro-en"],
        "table2": ["iwslt14.de-en"],
        "table3": ["iwslt14.de-en"],
        "table4": ["wmt14.de-en", "wmt16.en-ro"],
        "table5": ["iwslt14.en-de", "iwslt14.de-en"],
        "figure2": ["wmt14.de-en"],
        "figure3": ["wmt16.en-ro"],
    }
    networks = [PAPER.named[name].network for name in PAPER.runs_of("table2")]
    layers = [(network.decoder_layers, network.renew_layers) for network in networks]
    assert layers == [(6, 0), (6, 2), (6, 3), (6, 4), (12, 4), (12, 6), (12, 8)]
    assert len(RUNS) == 4 * 8 + 1 + 7 + 4 + 4
    decoding = PAPER.config.decoding
    assert (decoding.beam, decoding.length_beam, PAPER.config.comet) == (
        5,
        5,
        "Unbabel/wmt20-comet-da",
    )


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_each_run_has_the_papers_settings(run):
    corpus, network, training = run.direction.corpus, run.network, run.training
    size = (512, 1024 if (corpus, run.role) == ("iwslt14", "nat") else 2048, 8)
    big = (corpus, run.role) == ("wmt14", "teacher")
    assert (network.width, network.feed_forward, network.heads) == (
        (1024, 4096, 16) if big else size
    )
    assert (network.encoder_layers, network.norm) == (6, "post")
    assert network.dropout == (0.1 if corpus == "wmt14" and not big else 0.3)
    assert (training.updates, training.average_best) == (300_000, 5)
    assert training.batch_tokens == (8000 if corpus == "iwslt14" else 64_000)
    glat, dslp = run.base_model in ("glat", "glat_dslp"), run.base_model == "glat_dslp"
    assert (training.learning_rate, training.schedule) == (5e-4, "inverse_sqrt")
    assert training.warmup == (10_000 if dslp else 4000)
    assert training.adam_betas == (0.9, 0.999 if run.base_model == "glat" else 0.98)
    assert training.label_smoothing == 0.1
    if run.role == "nat":
        assert (training.adam_eps, training.weight_decay) == (1e-8 if dslp else 1e-6, 0.01)
        assert (training.clip_norm, training.length_weight) == ((2, 0.1) if dslp else (5, 0.05))
        assert training.glancing == ((0.5, 0.3 if dslp else 0.5) if glat else (0, 0))
        assert (training.optimizer, training.validation_tokenized) == ("fairseq_adam", True)
        if run.renews:
            assert (training.rank_by, training.validation_alpha) == (
                "renewed",
                0.9 if dslp else 0.7,
            )
        assert PAPER.length_weights(run) == ()
        assert (network.copy_function, network.positions_every_layer) == ("attention", True)
        assert network.form == "authors"


@pytest.mark.parametrize("name", ["wmt16", "own-corpus"])
def test_the_other_studies_of_the_papers_method_have_the_authors_network(
    name, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.tsv").touch()
    runs = study_with(ROOT / f"configs/{name}.yaml").runs.values()
    found = {(run.network.form, run.training.length_weight) for run in runs if run.role == "nat"}
    assert found == {("authors", 0.05)}


def test_a_dry_run_builds_the_whole_graph_offline(tmp_path):
    rules = Workflow(tmp_path, ROOT / "configs/paper.yaml").planned_rules()
    assert {"download", "comet", "time", "write_report"} <= rules
    assert {f"write_{artifact}" for artifact in PAPER.artifacts} <= rules
