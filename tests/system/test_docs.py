"""What the README and docs print is run here."""

import os
import pkgutil
import re
import shutil
import subprocess
import sys

import pytest
import warm
from helpers import DEMO, PATH, ROOT, study_with

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

# The demo is too slow for a test, so its results are the miniature's, and make and Snakemake only
# plan. test_bench.py runs the benchmark. All else runs as printed.
PRELUDE = """
set -euo pipefail
make() { command make --dry-run "$@"; }
snakemake() { "$WARM" -m snakemake --dry-run --quiet all "$@"; }
renewnat() {
  case $1 in
    run) "$WARM" "$(type -P renewnat)" ${@/--dry-run/} --dry-run --quiet all ;;
    plan | report) "$WARM" "$(type -P renewnat)" "$@" ;;
    bench) command renewnat "$@" --help ;;
    *) command renewnat "$@" ;;
  esac
}
"""


def blocks(language):
    return [
        pytest.param(code, id=page.name)
        for page in PAGES
        for code in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
    ]


@pytest.fixture
def clone(tmp_path, miniature):
    for name in (
        "Makefile",
        "pyproject.toml",
        "Snakefile",
        "config.yaml",
        "configs",
        "defaults",
        "envs",
        "profiles",
        "rules",
    ):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").touch()
    for name in ("pairs.tsv", "valid.tsv", "test.tsv"):
        (tmp_path / name).write_text("Ein Hund rennt.\tA dog runs.\n")
    (tmp_path / "text.en").write_text("A dog runs.\n")
    (tmp_path / "site.yaml").write_text("cluster: {account: a, partition: p}")
    shutil.copytree(ROOT / "results/reference", tmp_path / "results/reference")
    demo = tmp_path / "results/demo"
    (demo / "models").mkdir(parents=True)
    for name in ("tables", "scores"):
        shutil.copytree(miniature.results / name, demo / name)
    for name in (*DEMO.named, "best"):
        (demo / "models" / name).symlink_to(next(miniature.results.glob("models/*-renewnat.*")))
    return tmp_path


@pytest.mark.parametrize("code", blocks("sh"))
def test_shell_examples_run(clone, code):
    environment = os.environ | {"PATH": PATH, "WARM": str(warm.python())}
    assert (
        subprocess.run(["bash", "-c", PRELUDE + code], cwd=clone, env=environment).returncode == 0
    )


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(clone, code):
    assert subprocess.run([sys.executable, "-c", code], cwd=clone).returncode == 0


@pytest.mark.parametrize("code", blocks("yaml"))
def test_config_examples_are_valid(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in re.findall(r"[ \[]([a-z]+(?:\.[a-z]+)+)", code):
        (tmp_path / name).touch()
    assert study_with(code).runs


def test_the_method_page_maps_every_equation_to_code_that_exists():
    rows = re.findall(
        r"^\| (Eq\. [\d, ]+).*\| (`.*`) \|$", (ROOT / "docs/method.md").read_text(), re.M
    )
    assert {int(n) for numbers, _ in rows for n in re.findall(r"\d+", numbers)} == set(range(1, 12))
    for name in re.findall("`(.*?)`", " ".join(code for _, code in rows)):
        assert pkgutil.resolve_name(f"renewnat.{name}").__name__.endswith(name.split(".")[-1])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_their_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            anchors = [re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{file}#{anchor}"
