"""Patience, and collapse."""

import pytest
from helpers import DEMO, ROOT, study_with

from renewnat import RenewNATError
from renewnat.stages.train.stopping import Stopping

PAPER = study_with(ROOT / "configs/paper.yaml")
TRAINING = PAPER.named["wmt14.en-de.teacher"].training


def first_stop(training, bleu_at, **options):
    curve, stopping = {}, Stopping(training, **options)
    for update in range(training.validate_every, training.updates + 1, training.validate_every):
        curve[update] = bleu_at(update)
        if stopping.is_over(curve):
            return update
    return None


def test_each_of_the_papers_runs_would_stop_within_a_tenth_of_its_budget_if_it_collapsed():
    for training in {
        run.training.model_dump_json(): run.training for run in PAPER.runs.values()
    }.values():
        assert 2 * training.warmup < first_stop(training, lambda _: 0.1) <= training.updates / 10


def test_a_slow_start_is_no_collapse_and_neither_is_a_short_dip():
    assert first_stop(TRAINING, lambda update: 0.1 if update < 18_000 else 5) is None
    assert first_stop(TRAINING, lambda update: 0 if 50_000 < update < 60_000 else 20) is None
    assert first_stop(TRAINING, lambda _: 0, stop_collapsed=False) is None
    assert all(first_stop(run.training, lambda _: 0) is None for run in DEMO.runs.values())


def test_a_late_collapse_says_how_to_keep_the_best_checkpoints():
    assert first_stop(TRAINING, lambda update: 25 if update <= 100_000 else 0) == 115_000
    with pytest.raises(RenewNATError, match=r"`renewnat finish it` keeps .* at 25\.00"):
        Stopping(TRAINING).refuse_collapsed({100_000: 25, 115_000: 0}, "it")


def test_patience_counts_validations_since_the_first_best_score():
    patient = TRAINING.but(patience=3)
    assert first_stop(patient, lambda update: min(update, 7000)) == 10_000
    assert first_stop(patient, lambda update: update) is None
    assert first_stop(TRAINING, lambda _: 20) is None


def test_patience_ends_no_run_in_its_warm_up_and_hides_no_collapse():
    patient = TRAINING.but(patience=3, warmup=10_000)
    assert first_stop(patient, lambda _: 1) == 13_000
    assert first_stop(patient, lambda _: 0) == first_stop(patient.but(patience=None), lambda _: 0)


def test_patience_enters_the_id_only_of_runs_that_have_it():
    study = study_with("presets: {tiny: {baseline: {training: {patience: 2}}}}")
    changed = [name for name, run in study.named.items() if run.id != DEMO.named[name].id]
    assert changed == ["generated.de-en.transformer.seed1"]
