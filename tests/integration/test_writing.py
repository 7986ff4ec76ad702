"""What a paper takes from a study: LaTeX, chosen columns, more rows in figures, and an appendix."""

import re

import pandas as pd
import pytest
from helpers import ROOT, example, study_with
from made_up import HOSTILE, write_scores

from renewnat.errors import RenewNATError
from renewnat.stages.report import build
from renewnat.stages.report.claims import claims
from renewnat.stages.report.reproduction import reproduction
from renewnat.stages.report.results import Results

STUDY = r"""
directions: [multi30k.de-en]
seeds: [1, 2]
artifacts: {table1: null, table2: null, table3: null, table4: null, table5: null, figure2: null}
ablations: {figure3_rows: [wide, glat, teacher]}
variants:
  wide: {like: glat+renewnat, label: 'a_b $x$', network: {width: 256}, training: {warmup: 7}}
  mixed: {like: glat+renewnat, latex_label: '$\alpha$', training: {strategy: mixed_tokens}}
tables:
  t: {rows: [glat, wide, mixed], baseline: glat, columns: [chrf, gain, tokenized_bleu]}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    write_scores(folder := tmp_path_factory.mktemp("study"), STUDY)
    build.write_all(folder)
    return folder


def test_latex_has_a_label_the_chosen_columns_and_the_best_score_in_bold(study):
    lines = (study / "tables/table-t.tex").read_text().splitlines()
    assert r"\label{tab:demo:table-t}" in lines
    header, *rows = (line.removesuffix(r" \\").split(" & ") for line in lines if r" \\" in line)
    assert [cell.removeprefix(r"\shortstack") for cell in rows[0]] == [
        *("{Model}", "{chrF}", "{Gain}", "{BLEU}")
    ]
    assert [row[0] for row in rows[1:]] == [
        "GLAT",
        r"a\_b $\mathdollar$x$\mathdollar$ $\mathsection$",
        r"$\alpha$",
    ]
    assert [row[2].partition(" ")[0] for row in rows[1:]] == ["-", "+15.00", "+20.00"]
    assert re.findall(r"\\textbf\{(.*?)\}", "".join(lines)) == ["75.00", "75.00"]
    assert "multi30k" in header[1] and "alpha" not in (study / "tables/table-t.md").read_text()
    assert "repetition" in pd.read_csv(study / "tables/table-t.csv").columns


def test_of_repetition_the_lowest_is_bold(tmp_path):
    write_scores(tmp_path, STUDY, "tables: {t: {columns: [repetition]}}")
    build.write(tmp_path, "table-t")
    assert re.findall(r"^(.*) & \\textbf", (tmp_path / "tables/table-t.tex").read_text(), re.M) == [
        "GLAT"
    ]


def test_a_column_of_speed_needs_a_timed_table():
    with pytest.raises(RenewNATError, match="speedup needs timed: true"):
        study_with(STUDY, "tables: {t: {columns: [speedup]}}")


def test_no_figure_has_a_type_3_font(study):
    figures = [file.read_bytes() for file in study.glob("*/*.pdf")]
    assert len(figures) == 2
    assert all(b"/FontFile2" in each and b"/Type3" not in each for each in figures)


def test_any_row_joins_figure_3_once_and_enters_no_claim(study):
    data = pd.read_csv(study / "figures/figure3.csv").groupby("model", sort=False)["gain"].first()
    assert list(data.index[:3]) == ["GLAT", "GLAT + RenewNAT", "a_b $x$"] and len(data) == 4
    assert data.iloc[2:].tolist() == pytest.approx([15, -5])
    claim = claims(Results(study))[-1]
    assert claim.verdict == "supported" and len(claim.findings) == 5


def test_the_appendix_has_each_rows_settings_curves_and_sentences(study):
    settings = pd.read_csv(study / "appendix/table-t-settings.csv", index_col="model")
    assert settings["width"].tolist() == [128, 256, 128]
    assert settings["decoding"].tolist() == ["alpha 0.5"] * 3
    assert "has warmup 7, unlike GLAT" in (study / "appendix/table-t-settings.md").read_text()
    curves = pd.read_csv(study / "appendix/table-t-curves.csv").query("model == 'mixed'")
    assert curves[["seed", "update", "valid_bleu"]].values.tolist() == [
        *([1, 1, 0], [1, 2, 1], [2, 1, 0], [2, 2, 1])
    ]
    examples = (study / "appendix/table-t-examples.tex").read_text()
    names = re.findall(r"^(.*) & (?:source|reference|output of) ", examples, re.M)
    assert names == ["Source", "Reference", "GLAT", names[3], r"$\alpha$"]
    assert HOSTILE not in examples and HOSTILE not in (study / "report.html").read_text()


def test_the_papers_rows_with_a_strategy_of_ones_own_reproduce_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "idea.py").write_text(example("py"))
    own = "{plugins: [idea.py], presets: {wmt16: {nat: {training: {strategy: unsure}}}}}"
    write_scores(tmp_path / "study", ROOT / "configs/wmt16.yaml", own, "seeds: [1]")
    results = Results(tmp_path / "study")
    assert {check.model for check in reproduction(results).checks} == {"Transformer w/ KD", "GLAT"}
    assert {claim.verdict for claim in claims(results)} == {"not tested"}


@pytest.mark.parametrize(
    ("variant", "is_own"),
    [
        ("{like: glat+renewnat, raw: true, decoding: {length_beam: 3}}", False),
        ("{like: glat+renewnat, network: {decoder_layers: 12, renew_layers: 7}}", True),
        ("{like: glat+renewnat, decoding: {passes: 2}}", True),
        ("{like: teacher, network: {decoder_layers: 1}}", True),
    ],
)
def test_a_variant_is_the_papers_only_if_the_paper_has_that_system(variant, is_own):
    study = study_with(f"variants: {{v: {variant}}}", "tables: {t: {rows: [v], baseline: v}}")
    assert study.artifacts["table-t"][0].is_own == is_own
