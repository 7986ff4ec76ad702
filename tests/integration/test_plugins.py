"""A user's own file: what enters a run's id, what is refused, and what works without the file."""

import json
import re
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
import torch
from helpers import DRAFTING, example, make_model, make_model_folder, nat_run, random_batch
from helpers import study_with as study_of
from made_up import write_scores

from renewnat import Translator
from renewnat.config import plugins
from renewnat.config.methods import BASE_MODELS, STRATEGIES, Strategy
from renewnat.errors import RenewNATError
from renewnat.model import objectives
from renewnat.model.checks import check, of_base_model, of_strategy
from renewnat.model.losses import word_loss
from renewnat.stages.report.build import write_all
from renewnat.text.vocabulary import PAD

STRATEGY, BASE_MODEL = example("py"), example("py", 1).replace('"neighbours:', '"idea:')
BOTH = STRATEGY + BASE_MODEL
CONFIG = """
plugins: [idea.py]
variants:
  unsure: {like: glat+renewnat, training: {strategy: unsure}}
  child: {parent: unsure, training: {strategy: target_tokens}}
  both: {base_model: neighbours, training: {strategy: unsure}}
  plain: {like: both, network: {renew_layers: 0}}
tables:
  idea: {rows: [glat, unsure, child, neighbours+renewnat, both, plain], baseline: glat}
"""
USING_THE_STRATEGY, USING_THE_MODEL = (
    {"unsure", "child", "both"},
    {"neighbours+renewnat", "both", "plain"},
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(code, name="idea.py"):
    Path(name).write_text(code)
    return plugins.load_all([Path(name)])


def ids(code, *overlays):
    Path("idea.py").write_text(code)
    study = study_of(CONFIG, *overlays)
    return {row.key: study.named[row.runs[0]].id for row in study.artifacts["table-idea"]}


def changed(code, *overlays):
    before, after = ids(BOTH), ids(code, *overlays)
    return {row for row in before if before[row] != after[row]}


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("1.0, 2.0", "1.0, 3.0", USING_THE_STRATEGY),
        ("float = 0.5", "float = 0.4", USING_THE_STRATEGY),
        ('"idea:Options")', '"idea:Options", renews_all=True)', USING_THE_STRATEGY),
        ("import MASK, PAD", "import UNK as MASK, PAD", USING_THE_STRATEGY),
        ("states + self", "states - self", USING_THE_MODEL),
        ('"idea:Neighbours")', '"idea:Neighbours", weighs_length=True)', USING_THE_MODEL),
        (
            "class Options",
            "torch.manual_seed(0)\nclass Options",
            USING_THE_STRATEGY | USING_THE_MODEL,
        ),
        ("1.0, 2.0)", "1.0,  # errors count double\n 2.00)", set()),
        ("reads its left neighbour", "looks left", set()),
        ("options):\n", 'options):\n    """Now with a docstring."""\n', set()),
        ('BaseModel("Neighbours"', 'BaseModel("Another label"', set()),
        ("import MASK, PAD", "import UNK, MASK, PAD", set()),
        ("class Options", "def unused():\n    return 1\nclass Options", set()),
        ("class Options", "if __name__ == '__main__':\n    print(1)\nclass Options", set()),
        ("\n", "\r\n", set()),
        (
            "class Options",
            "STRATEGIES.update(s=Strategy('idea:mask_unsure'))\nclass Options",
            set(),
        ),
    ],
)
def test_an_edit_trains_just_the_rows_that_can_reach_it(old, new, rows):
    assert old in BOTH and changed(BOTH.replace(old, new)) == rows


@pytest.mark.parametrize("how", ["from helper import factor", "import helper as other"])
def test_an_edit_counts_through_constants_functions_and_other_plugins(how):
    call = "factor()" if "from" in how else "other.factor()"
    code, found = f"{how}\n" + BOTH.replace("1.0, 2.0", f"1.0, {call}"), []
    for value in (2, 3):
        Path("helper.py").write_text(f"FACTOR = {value}\ndef factor():\n    return FACTOR\n")
        found.append(ids(code, "plugins: [helper.py, idea.py]"))
    assert {row for row in found[0] if found[0][row] != found[1][row]} == USING_THE_STRATEGY


def test_an_edit_counts_in_a_function_that_only_a_decorator_names():
    table = (
        "TABLE = {}\ndef listed(f):\n    TABLE[f.__name__] = f\n@listed\ndef two():\n    return 2\n"
    )
    code = table + BOTH.replace("1.0, 2.0", "1.0, TABLE['two']()")
    assert ids(code)["unsure"] != ids(code.replace("return 2", "return 3"))["unsure"]


def test_a_job_runs_the_copy_from_the_start_and_finds_the_files_beside_the_original(monkeypatch):
    Path("copy.py").write_text(
        "import pathlib\nTEXT = pathlib.Path(__file__).with_name('a').read_text()"
    )
    Path("mine").mkdir()
    Path("mine/a").write_text("data")
    Path("mine/idea.py").write_text("An edit.")
    monkeypatch.setenv(
        plugins.COPIES, json.dumps({str(Path("mine/idea.py").absolute()): "copy.py"})
    )
    plugins.load_for_job()
    assert sys.modules["idea"].TEXT == "data"


def test_a_plugins_strategy_keeps_the_settings_of_the_papers():
    assert changed(BOTH, "variants: {unsure: {training: {mixed_share: 0.1}}}") == {
        "unsure",
        "child",
    }


def test_the_hash_of_code_is_the_same_in_every_python_and_release():
    code = "from renewnat.config.methods import *\n"
    code += 'def f(a, b, c, *, d=None):\n    return f"{a!r}", 0\n'
    (plugin,) = load(code + 'STRATEGIES["s"] = Strategy("idea:f")')
    assert plugin.methods[Strategy, "s"].code == "code-35ef67c06a"


def test_a_strategys_options_are_typed_and_enter_only_its_own_runs():
    def options(given):
        return f"variants: {{unsure: {{training: {{strategy_options: {given}}}}}}}"

    assert changed(BOTH, options("{threshold: 0.5}")) == set()
    assert changed(BOTH, options("{threshold: 0.6}")) == {"unsure", "child"}
    with pytest.raises(RenewNATError, match=r"(?s)variants.unsure.*did you mean 'threshold'"):
        ids(BOTH, options("{treshold: 0.6}"))
    with pytest.raises(RenewNATError, match="threshold: should be a number"):
        ids(BOTH, options("{threshold: high}"))
    preset = (
        "presets: {tiny: {nat: {training: {strategy: unsure, strategy_options: {threshold: 1}}}}}"
    )
    papers = {row.runs for row in study_of().artifacts["table3"]}
    assert {
        row.runs for row in study_of("plugins: [idea.py]", preset).artifacts["table3"]
    } == papers


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("idea.py", "def broken(:", "idea.py is not valid Python"),
        ("idea.py", STRATEGY + "1 / 0", "idea.py: line 20: ZeroDivisionError"),
        ("idea.py", STRATEGY.replace(":mask_", ":mask"), "'idea:maskunsure', is not there"),
        ("idea.py", STRATEGY.replace('"idea:mask_unsure"', "mask_unsure"), '"module:name"'),
        ("idea.py", STRATEGY.replace('"unsure"', '"cmlmc"'), "'cmlmc' is registered already"),
        ("idea.py", STRATEGY.replace('"unsure"', '"../x"'), "cannot name runs"),
        ("idea.py", STRATEGY.replace("options=", "in_paper=True, options="), "not the paper's"),
        ("idea.py", BASE_MODEL.replace('"Neighbours"', '"GLAT"'), "the label 'GLAT'"),
        ("idea.py", "def f():\n    import beside", "Give that as a plug-in too"),
        ("idea.py", STRATEGY.replace("float = 0.5", "float"), "threshold a default"),
        ("idea.py", STRATEGY.replace("(Settings)", ""), "a subclass of renewnat.config.base"),
        ("my-idea.py", "", "such as my_idea.py"),
        ("random.py", "", "has a module random already"),
        ("study/idea.py", STRATEGY, "where no code is run"),
    ],
)
def test_a_mistake_in_a_plugin_is_named_at_once_and_registers_nothing(name, code, message):
    Path("study/scores").mkdir(parents=True)
    Path("study/scores/study.json").touch()
    Path("beside.py").touch()
    before = dict(BASE_MODELS), dict(STRATEGIES)
    with pytest.raises(RenewNATError, match=re.escape(message)):
        load(code, name)
    assert (before, "idea" in sys.modules) == ((BASE_MODELS, STRATEGIES), False)


@pytest.mark.parametrize("base_model", DRAFTING)
def test_a_strategy_gets_the_drafts_confidence_and_its_options(base_model):
    load(STRATEGY)
    training = nat_run(base_model).training.but(
        strategy="unsure", strategy_options={"threshold": 0.2}
    )
    model, target = make_model(base_model), random_batch(4, 6)
    idea = sys.modules["idea"]
    with patch.object(idea, "mask_unsure", autospec=True, side_effect=idea.mask_unsure) as called:
        objectives.losses(model, source := random_batch(5, 5), target, training, 0)
    confidence, options = called.call_args.kwargs["confidence"], called.call_args.kwargs["options"]
    assert options.threshold == 0.2 and torch.equal(confidence == 1, target == PAD)
    assert (confidence > 1 / 40).all()  # the likeliest of fewer than 40 words
    if model.architecture.method.predicts_length:
        valid = target != PAD
        states = model.draft(model.encode(source), model.draft_input(source, valid), valid)[-1]
        torch.testing.assert_close(
            confidence[valid], model.logits(states[valid]).softmax(-1).amax(-1)
        )


def test_a_weight_scales_its_positions_loss():
    model, states, target = make_model(), torch.randn(1, 3, 16), random_batch(3)
    one, _, three = (word_loss(model, states, target, torch.eye(3)[[n]] > 0, 0.1) for n in range(3))
    weighed = word_loss(model, states, target, torch.tensor([[0.5, 0, 4]]), 0.1)
    torch.testing.assert_close(weighed, (0.5 * one + 4 * three) / 2)


def test_the_report_is_the_same_without_the_file_and_marks_no_row_as_the_papers(tmp_path):
    Path("idea.py").write_text(BOTH)
    artifacts = (
        "artifacts: {table2: null, table4: null, table5: null, figure2: null, figure3: null}"
    )
    more = "{base_models: [neighbours], ablations: {strategies: [target_tokens, unsure]}}"
    write_scores(tmp_path / "study", CONFIG, artifacts, more)

    def report():
        assert write_all(tmp_path / "study") == []
        return {file: file.read_bytes() for file in tmp_path.glob("study/**/*.*")}

    with_it = report()
    plugins.unload("idea")
    Path("idea.py").write_text("raise SystemExit")
    assert report() == with_it
    tables = "".join(file.read_text() for file in tmp_path.glob("study/tables/table*.md"))
    marked = set(re.findall(r"^\| (.*?) § ", tables, re.M))
    assert {"unsure", "child", "Neighbours + RenewNAT", "GLAT + RenewNAT w/ unsure"} <= marked
    assert marked.isdisjoint({"GLAT", "GLAT + RenewNAT w/ target tokens"})


@pytest.mark.parametrize("engine", ["torch", None])
def test_a_model_names_the_file_that_it_needs_and_takes_no_other_code(tmp_path, subwords, engine):
    load(BASE_MODEL)
    model = make_model_folder(tmp_path, subwords, "neighbours")
    expected = Translator.load(model, engine).translate(["Ein Hund rennt."])
    plugins.unload("idea")
    with pytest.raises(RenewNATError, match=r"needs the plug-in idea\.py.*--plugin idea\.py"):
        Translator.load(model, engine)
    Path("idea.py").write_text(f"# With more in it.\n{BOTH}")
    translator = Translator.load(model, engine, plugins=["idea.py"])
    assert translator.translate(["Ein Hund rennt."]) == expected
    Path("idea.py").write_text(BASE_MODEL.replace("states + self", "states - self"))
    with pytest.raises(RenewNATError, match="has changed since"):
        Translator.load(model, engine, plugins=["idea.py"])


def faults(outcomes):
    return {outcome.name: outcome.fault for outcome in outcomes if outcome.fault}


def test_the_examples_pass_the_checks():
    Path("idea.py").write_text(BOTH)
    outcomes = list(check([Path("idea.py")]))
    assert len(outcomes) == 9 and faults(outcomes) == {}


@pytest.mark.parametrize("name", list(BASE_MODELS))
def test_every_base_model_passes_the_checks(name):
    assert faults(of_base_model(name)) == {}


@pytest.mark.parametrize("name", list(STRATEGIES))
def test_every_strategy_passes_the_checks(name):
    assert faults(of_strategy(name)) == {}


NEIGHBOUR = "torch.cat([states[:, :1], states[:, :-1]], dim=1)"


@pytest.mark.parametrize(
    ("code", "failing", "message"),
    [
        (BASE_MODEL.replace("[depth]", "[0]"), "gradients", "weights.1 gets no gradient"),
        (BASE_MODEL.replace(NEIGHBOUR, "states.roll(1, 1)"), "padding", "'draft'"),
        (BASE_MODEL.replace(NEIGHBOUR, "9 * states.flip(0)"), "batching", "depends on the others"),
        (BASE_MODEL.replace(NEIGHBOUR, "torch.ones(16)"), "devices", "idea.py, line 17"),
        (STRATEGY.replace("confidence <", "confidence >"), "example", "padding"),
        (STRATEGY.replace("masked_fill", "masked_fill_"), "example", "in place"),
        (STRATEGY.replace("2.0)", "__import__('random').random())"), "seeding", "generator"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_the_checks_find_the_usual_faults(code, failing, message):
    Path("idea.py").write_text(code)
    assert message in faults(check([Path("idea.py")]))[failing]
