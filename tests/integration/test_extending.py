"""Variants, the config's own tables, and methods that are added to the package."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import DEMO, ROOT, study_with

from renewnat.errors import RenewNATError

TABLE = "tables: {mine: {rows: [glat, v], baseline: glat}}"


def variant(settings):
    study = study_with(f"variants: {{v: {settings}}}", TABLE)
    return study.named[study.artifacts["table-mine"][1].runs[0]]


def test_a_variant_overrides_any_setting_in_a_run_of_its_own():
    run = variant("{base_model: ctc, raw: true, network: {upsampling: 3}, training: {updates: 7}}")
    assert (run.network.upsampling, run.training.updates, run.distilled) == (3, 7, False)
    assert run.name == "generated.de-en.ctc-renewnat.N6-K2.v.raw.seed1"


def test_a_variant_that_the_study_has_anyway_trains_once():
    assert variant("{base_model: glat, network: {renew_layers: 3, upsampling: 4}}").id in DEMO.runs


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("variants: {v: {base_model: glta}}", "did you mean 'glat'"),
        ("variants: {v: {base_model: glat, network: {widht: 8}}}", "(?s)v.network.*'width'"),
        ("variants: {w: {base_model: glat}}", "tables.mine.rows: unknown 'v'"),
        ("variants: {v: {base_model: ctc, label: GLAT}}", "the same label"),
        (
            "variants: {v: {base_model: glat, network: {renew_layers: 0, upsampling: 3}}}",
            "glat and v are the same run",
        ),
        ("tables: {mine: {baseline: ctc}}", "baseline must be one of rows"),
    ],
)
def test_a_mistake_in_a_variant_or_a_table_is_named(overlay, message):
    with pytest.raises(RenewNATError, match=message):
        study_with(TABLE, overlay)


@pytest.mark.parametrize("name", ["raw", "mixed_tokens"])
def test_a_variant_cannot_take_the_place_of_another_run(name):
    with pytest.raises(RenewNATError, match=f"variants.{name}: rename it"):
        study_with(
            f"variants: {{{name}: {{base_model: glat, training: {{updates: 50}}}}}}",
            f"tables: {{mine: {{rows: [glat, {name}], baseline: glat}}}}",
        )


def test_the_papers_grid_has_no_ctc_unless_asked():
    for overlay, expected in (("seeds: [1]", False), ("base_models: [ctc]", True)):
        runs = study_with(ROOT / "configs/paper.yaml", overlay).runs.values()
        assert any(run.base_model == "ctc" for run in runs) == expected


def example_in(page):
    return tuple(re.findall(r"^```py\n(.*?)^```", page, re.M | re.S))


RELEASED = [page.read_text() for page in ROOT.glob("tests/fixtures/*/extending.md")]


@pytest.mark.parametrize("example", sorted({*map(example_in, RELEASED)}), ids=lambda _: "")
def test_a_released_example_method_still_works_in_the_package_and_inherits_the_tests(
    tmp_path, example
):
    for name in ("renewnat", "tests", "docs", "defaults"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("config.yaml", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    method, entries = example
    (tmp_path / method.split()[1]).parent.mkdir(exist_ok=True)
    (tmp_path / method.split()[1]).write_text(method)
    with (tmp_path / "renewnat/config/methods.py").open("a") as registry:
        registry.write(entries)
    files = [
        f"tests/unit/test_{name}.py"
        for name in ("model", "objectives", "decoding", "translator", "devices")
    ]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-v", "--numprocesses=0", "-k", "neighbours", *files],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    assert all(re.search(rf"{file}.*PASSED", result.stdout) for file in files)
    assert "[neighbours-errors] PASSED" in result.stdout
