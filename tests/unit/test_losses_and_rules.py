"""Draft losses and decoding rules: the included ones, and those of the docs."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import BASE_MODELS, ROOT, example, make_model, nat_run, random_batch, random_sentences
from helpers import study_with as study_of

from renewnat.config import plugins
from renewnat.config.decoding import Decoding
from renewnat.config.methods import DECODING_RULES, DRAFT_LOSSES
from renewnat.errors import RenewNATError
from renewnat.model import checks, objectives
from renewnat.model.draft_loss import Draft
from renewnat.model.oaxe.loss import oaxe
from renewnat.model.oaxe.settings import OaxeOptions
from renewnat.model.remove_repeats import RemoveRepeats
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime import algorithm
from renewnat.runtime.rule import rewritten
from renewnat.runtime.search import Hypothesis
from renewnat.text.vocabulary import PAD

LOSS, RULE, CONFIG = example("py", 2), example("py", 3), example("yml", 1)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my_loss.py").write_text(LOSS)
    Path("my_rule.py").write_text(RULE)


def load(name, code):
    Path(name).write_text(code)
    plugins.load_all([Path(name)])


def draft_of(log_probabilities, target, counted):
    return Draft(log_probabilities, target, counted, *[None] * 6, logged={})


def test_oaxe_is_the_lowest_cross_entropy_of_any_ordering_of_the_counted_tokens():
    words, target = torch.randn(2, 5, 12).log_softmax(-1), torch.randint(6, 12, (2, 5))
    counted = torch.tensor([[1, 1, 0, 1, 1], [1, 1, 1, 0, 0]]).bool()
    lowest = 0
    for row in range(2):
        own = words[row, counted[row]]
        orders = permutations(target[row, counted[row]].tolist())
        lowest += min(-own[range(len(own)), order].sum() for order in map(list, orders))
    found = oaxe(draft_of(words, target, counted), OaxeOptions(margin=0))
    torch.testing.assert_close(found, lowest / 7)


def test_oaxe_ignores_tokens_under_its_margin():
    words = torch.tensor([[[0.1, 0.8, 0.1], [0.12, 0.08, 0.8]]]).log()
    draft = draft_of(words, torch.tensor([[0, 1]]), torch.ones(1, 2).bool())
    assert oaxe(draft, OaxeOptions()).item() == pytest.approx(-np.log(0.8) / 2)
    assert draft.logged == {"kept": 0.5, "moved": 1}


def test_an_overflow_makes_oaxe_not_finite():
    draft = draft_of(torch.full((1, 2, 3), torch.nan), torch.tensor([[0, 1]]), torch.ones(1, 2) > 0)
    assert not oaxe(draft, OaxeOptions()).isfinite()


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_a_loss_replaces_one_term_of_any_base_model_and_logs_apart_from_it(base_model):
    load("my_loss.py", LOSS)
    model, source, target = make_model(base_model), random_batch(5, 7), random_batch(6, 4)
    usual = nat_run(base_model).training
    own = usual.but(draft_loss="no_repeats", draft_loss_options={"weight": 3})
    logged = {}
    torch.manual_seed(1)
    before = objectives.losses(model, source, target, usual, 10)
    torch.manual_seed(1)
    after = objectives.losses(model, source, target, own, 10, logged)
    term = "pot" if "pot" in before else "mlm"
    added = after.pop(term) - before.pop(term)
    assert after == before and added > 0
    if base_model != "glat_dslp":  # it logs the last of several layers
        assert added.item() == pytest.approx(10 / 20 * 3 * logged["penalty"].item(), rel=1e-3)


@pytest.mark.parametrize("form", ["scaled", "authors"])
def test_a_loss_finds_each_id_in_its_own_column(form):
    body = "    return -(draft.log_probabilities.gather(2, draft.target[..., None])[..., 0] * "
    body += "draft.counted).sum() / draft.counted.sum()"
    load("my_loss.py", LOSS.replace("    return draft.usual_loss +", f"{body}  #"))
    model, source, target = make_model(form=form), random_batch(5, 7), random_batch(6, 4)
    usual = nat_run().training.but(label_smoothing=0, glancing=(0, 0))
    ours = objectives.losses(model, source, target, usual.but(draft_loss="no_repeats"), 0)
    torch.testing.assert_close(
        ours["pot"], objectives.losses(model, source, target, usual, 0)["pot"]
    )


def ids(*overlays):
    study = study_of(CONFIG, *overlays)
    return {row.key: study.named[row.runs[0]].id for row in study.artifacts["table-second"]}


def test_a_losss_code_and_options_enter_only_its_own_run_and_a_rule_enters_none():
    before = ids()
    assert before["ruled"] == before["baseline"] != before["tuned"]
    options = ids("variants: {tuned: {training: {draft_loss_options: {weight: 3}}}}")
    Path("my_loss.py").write_text(LOSS.replace("/ 20", "/ 30"))
    Path("my_rule.py").write_text(RULE.replace("<", "<="))
    for after in (options, ids()):
        assert {row for row in before if before[row] != after[row]} == {"tuned"}


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ("tuned: {training: {draft_loss: oax}}", "did you mean 'oaxe'"),
        ("tuned: {training: {draft_loss_options: {wieght: 1}}}", "did you mean 'weight'"),
        ("tuned: {training: {draft_loss_options: {weight: high}}}", "should be a number"),
        ("baseline: {like: ctc}", "needs a draft of the target's length"),
        ("ruled: {decoding: {rule: remove_repeat}}", "did you mean 'remove_repeats'"),
        ("ruled: {decoding: {rule_options: {belwo: 1}}}", "did you mean 'below'"),
        ("ruled: {decoding: {rule: null}}", "rule_options go with a rule"),
        ("ruled: {like: glat}", "this model renews none"),
        ("ruled: {like: transformer}", "this model renews none"),
        ("ruled: {like: ctc+renewnat, decoding: {length: oracle}}", "predicts no length"),
    ],
)
def test_a_mistake_in_the_config_is_named_before_any_training(variants, message):
    with pytest.raises(RenewNATError, match=message):
        ids(f"variants: {{{variants}}}")


def faults(outcomes):
    return {outcome.name: outcome.fault for outcome in outcomes if outcome.fault}


def test_the_included_methods_and_the_examples_pass_the_checks():
    found = [*checks.check([Path("my_loss.py"), Path("my_rule.py")])]
    assert {outcome.method for outcome in found} == {"no_repeats", "renew_repeats"}
    for name in DRAFT_LOSSES:
        assert faults(checks.of_loss(name)) == {}
    for name in DECODING_RULES:
        assert faults(checks.of_rule(name)) == {}


def test_the_readmes_loss_passes_the_checks_and_has_a_row_of_its_own():
    Path("sharp.py").write_text(example("py", page=ROOT / "README.md"))
    assert faults(checks.check([Path("sharp.py")])) == {}
    baseline, sharp = study_of(example("yml", page=ROOT / "README.md")).artifacts["table-sharp"]
    assert baseline.runs != sharp.runs


def test_a_base_model_whose_objective_ignores_unlikely_tokens_passes_the_checks():
    code = """
from renewnat.config.methods import BASE_MODELS, BaseModel
from renewnat.model.losses import word_log_probabilities, of_targets
from renewnat.model.objectives import draft_losses

def truncated(model, encoded, target, *more):
    drafted = draft_losses(model, encoded, target, *more)
    gold = of_targets(word_log_probabilities(model, drafted.layers[-1]), target).diagonal(0, 1, 2)
    return drafted._replace(terms=drafted.terms | {"pot": -(gold * (gold.exp() > 0.5)).mean()})

BASE_MODELS["truncated"] = BaseModel("Truncated", objective="idea:truncated")
"""
    Path("idea.py").write_text(code)
    assert faults(checks.check([Path("idea.py")])) == {}


@pytest.mark.parametrize(
    ("name", "code", "failing", "message"),
    [
        (
            "my_loss.py",
            LOSS.replace("return ", "return 0 * draft.usual_loss  # "),
            "gradients",
            "ignores every token",
        ),
        ("my_loss.py", LOSS.replace("return ", "return same  # "), "gradients", "single number"),
        ("my_rule.py", RULE.replace("unsure.copy()", "unsure[::-1].copy()"), "batching", "others"),
        ("my_rule.py", RULE.replace("def mask", "def masks"), "interface", "does nothing"),
        ("my_rule.py", RULE.replace("return masked", "return masked * 1"), "interface", "booleans"),
        ("my_rule.py", RULE.replace("return masked", "pass"), "interface", "booleans"),
        ("my_rule.py", RULE + "RenewRepeats.rewrite = lambda *_: None\n", "interface", "_replace"),
    ],
    ids=["no gradient", "not one number", "mixes sentences", "misspelt", "ints", "none", "no text"],
)
def test_the_checks_find_the_usual_faults(name, code, failing, message):
    Path(name).write_text(code)
    assert message in faults(checks.check([Path(name)]))[failing]


def test_removing_repeats_keeps_the_first_of_each_run_of_equal_tokens():
    sentences = [[7, 7, 7, 8, 7], [], [9], [8, 9, 9]]
    assert rewritten(RemoveRepeats(), sentences) == [[7, 8, 7], [], [9], [8, 9]]


def test_a_rule_masks_even_where_alpha_is_0_and_never_masks_padding():
    load("my_rule.py", RULE)
    draft = Hypothesis(np.array([[7, 7, 8, PAD, PAD]]), np.array([[0.2, 0.6, 0.9, 1, 1]]))
    ruled = Decoding(rule="renew_repeats", rule_options={"below": 2})
    assert algorithm.first_mask(draft, ruled).tolist() == [[0, 1, 0, 0, 0]]
    assert algorithm.first_mask(draft, ruled.but(alpha=0.5)).tolist() == [[1, 1, 0, 0, 0]]


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_remove_repeats_applies_to_every_base_model(base_model):
    engine, sources = TorchEngine(make_model(base_model).eval()), random_sentences(9, 12, 7)
    usual = nat_run(base_model).decoding(alpha=0.5)
    before = algorithm.decode(engine, sources, usual).final.sentences()
    after = algorithm.decode(engine, sources, usual.but(rule="remove_repeats")).final.sentences()
    assert after == rewritten(RemoveRepeats(), before)


@pytest.mark.parametrize("form", ["scaled", "authors"])
def test_the_oracle_drafts_as_many_words_as_the_reference_has(form):
    model, lengths = make_model(form=form).eval(), np.array([3, 11])
    found = algorithm.decode(
        TorchEngine(model), random_sentences(5, 5), Decoding(), reference_lengths=lengths
    )
    assert found.draft.tokens.shape == (2, 11 + model.form.ends)
    assert (found.draft.confidence < 1).sum(1).tolist() == (lengths + model.form.ends).tolist()
