"""Reports, from made-up scores whose right reading is known."""

import re
import resource

import pandas as pd
import pytest
from helpers import ROOT, study_with
from made_up import describe, write_scores
from matplotlib import colormaps
from reports import ONLY_GLAT, REAL, SEEDS, table, verdicts

from renewnat.files import read_json, write_json
from renewnat.stages.report import appendix, build, paper
from renewnat.stages.report.render import write_csv
from renewnat.stages.report.results import Results
from renewnat.stages.report.speed import _colours
from renewnat.stages.report.tables import measured_table


def test_table_1_has_the_papers_own_rows_and_npd_for_the_base_models(tmp_path):
    write_scores(tmp_path)
    rows = table(tmp_path, "table1")
    assert "GLAT w/ NPD (m=5)" in rows and len(rows) == 14
    assert rows["GLAT + RenewNAT"] == ["1", "65.00†", "10.0x"]
    assert rows["Transformer w/ KD"] == ["T", "50.00", "1.0x"]
    others = table(tmp_path, "table1-metrics")
    assert others["GLAT + RenewNAT"] == ["65.00", "65.00", "25.0x"]
    assert others["Transformer w/ KD"] == ["50.00", "50.00", "-"]
    columns = pd.read_csv(tmp_path / "tables/table1.csv").columns
    assert {"sacrebleu", "chrf", "speedup", "onnx_speedup", "gain", "p"} <= set(columns)


def test_the_papers_grid_gets_its_four_columns_of_bleu_under_their_corpora(tmp_path):
    write_scores(tmp_path, ROOT / "configs/paper.yaml")
    assert table(tmp_path, "table1")["GLAT"] == ["1", *["50.00"] * 4, "10.0x"]
    latex = (tmp_path / "tables/table1.tex").read_text()
    assert r"\multicolumn{2}{c}{wmt14} & \multicolumn{2}{c}{wmt16}" in latex
    assert latex.count(r"\midrule") == 4  # before the Transformers, and each base model


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("table1", "25.75"),
        ("table2", "32.41"),
        ("table3", "33.22"),
        ("table4", "29.02"),
        ("table5", "30.12"),
    ],
)
def test_published_numbers_stay_in_their_own_labelled_table(tmp_path, name, number):
    write_scores(tmp_path)
    measured, published = (
        table(tmp_path, name),
        pd.read_csv(tmp_path / f"tables/{name}-published.csv"),
    )
    assert set(published.loc[published["published_by"] == "RenewNAT paper", "model"]) <= set(
        measured
    )
    for suffix in ("md", "tex", "csv"):
        ours, theirs = (
            (tmp_path / f"tables/{name}{s}.{suffix}").read_text() for s in ("", "-published")
        )
        assert number in theirs and "published" in theirs
        assert number not in ours and "generated" in ours


def test_seeds_are_averaged_and_directions_stand_side_by_side(tmp_path):
    write_scores(tmp_path, REAL, "seeds: [1, 2]")
    assert (
        table(tmp_path, "table5")["GLAT"] == ["55.00 ± 7.07", "not measured: none configured"] * 2
    )
    assert "generated" not in (tmp_path / "tables/table5.md").read_text()
    build.write(tmp_path, "figure2")
    sweep = pd.read_csv(tmp_path / "figures/figure2.csv").query("rule == 'alpha' and value == 0.5")
    assert (
        sweep[["valid_sacrebleu", "worst_seed", "best_seed"]].values.tolist() == [[1.5, 1, 2]] * 2
    )
    assert "The seeds share one teacher" not in (tmp_path / "tables/table5.md").read_text()
    build.write(tmp_path, "table4")
    assert "The seeds share one teacher" in (tmp_path / "tables/table4.md").read_text()


def test_figure_3_counts_the_sentences_in_each_bin(tmp_path):
    write_scores(tmp_path, "ablations: {length_edges: [4, 20]}")
    build.write(tmp_path, "figure3")
    bins = pd.read_csv(tmp_path / "figures/figure3.csv").query("model == 'GLAT'").fillna(-1)
    assert bins["source_length"].tolist() == ["0 to 3", "4 to 19", "20+"]
    assert bins["sentences"].tolist() == [60, 140, 0]
    assert bins["tokenized_bleu"].tolist() == pytest.approx([50, 50, -1])


def test_a_timing_from_other_decoding_settings_is_missing(tmp_path):
    write_scores(tmp_path, "directions: [multi30k.de-en, multi30k.en-de]")
    file = tmp_path / "scores/timing/multi30k.en-de.json"
    write_scores(tmp_path / "other", "directions: [multi30k.en-de]", "decoding: {length_beam: 9}")
    file.write_bytes((tmp_path / "other" / file.relative_to(tmp_path)).read_bytes())
    assert table(tmp_path, "table1")["GLAT"][-1] == "missing"


def test_a_changed_recipe_is_not_compared_with_the_paper(tmp_path):
    shipped = study_with("directions: [wmt14.de-en, wmt16.en-ro, iwslt14.de-en]")
    assert set(shipped.texts.corpora) == paper.CORPUS_IDS
    write_scores(
        tmp_path, "{directions: [wmt16.en-ro], corpora: {wmt16: {moses: {strip_diacritics: no}}}}"
    )
    results = Results(tmp_path)
    assert paper.comparison(results, "table1", measured_table(results, "table1")).empty


def test_a_generated_corpus_tests_no_claim(tmp_path):
    write_scores(tmp_path)
    assert set(verdicts(tmp_path).values()) == {"not tested"}


@pytest.mark.parametrize("stale", [False, True])
def test_a_missing_or_outdated_run_is_marked_and_tests_nothing(tmp_path, stale):
    write_scores(tmp_path, REAL, SEEDS)
    file = tmp_path / "scores/runs/multi30k.de-en.glat.N6.seed1.json"
    if stale:
        write_json(file, read_json(file) | {"id": "another run"})
    else:
        file.unlink()
    rows, found = table(tmp_path, "table1"), verdicts(tmp_path)
    assert rows["GLAT"][1:] == ["missing"] * 2 and rows["GLAT + RenewNAT"][1] == "70.00 ± 7.07"
    assert found["RenewNAT improves on GLAT."] == "not tested"
    assert found["RenewNAT improves on Vanilla NAT."] == "supported"


def test_a_study_without_any_scores_still_gets_its_page(tmp_path):
    describe(study_with(), tmp_path)
    assert len(build.write_all(tmp_path)) == 21
    assert "These runs have no scores" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("quoted", [[], ["a sentence"]])
def test_a_page_without_examples_says_whether_the_study_quotes_text(tmp_path, quoted):
    write_scores(tmp_path)
    for file in tmp_path.glob("scores/runs/*.json"):
        without = {"examples": [], "quoted": {"sources": quoted, "references": quoted}}
        write_json(file, read_json(file) | without)
    build.write(tmp_path, "report")
    page = (tmp_path / "report.html").read_text()
    assert ("There are none." in page) == bool(quoted)
    assert ("scores quote no text" in page) != bool(quoted)


def test_the_page_compares_only_equal_corpora_and_keeps_text_as_text(tmp_path):
    write_scores(tmp_path, REAL, "artifacts: {table5: [iwslt14.de-en]}")
    build.write_all(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert page.count("are not compared") == 4
    assert "<td>65.00</td><td>30.12</td><td>+34.88</td>" in page
    assert "<b>" not in page and r"R&amp;D_1 100% &lt;b&gt; \x" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    latex = r"R\&D\_1 100\% $<$b$>$ \textbackslash{}x"
    assert latex in (tmp_path / "tables/table1.tex").read_text()
    assert r"R\&D\_1 100% \<b\> \\x" in (tmp_path / "tables/table1.md").read_text()


OWN_TABLE = """
variants: {v: {base_model: glat, label: '=1+1 & <b>', training: {updates: 9000}}}
tables: {mine: {title: 100% mine, rows: [ctc, v], baseline: ctc}}
"""


def test_an_own_table_tests_its_rows_against_its_baseline_and_marks_ctc(tmp_path):
    write_scores(tmp_path, REAL, OWN_TABLE)
    rows = table(tmp_path, "table-mine")
    assert rows["CTC §"][:2] == ["2,000", "50.00"]
    assert rows[r"=1+1 \& \<b\> §"][:2] == ["9,000", "65.00†"]
    assert "† differs from CTC at" in (tmp_path / "tables/table-mine.md").read_text()
    assert pd.read_csv(tmp_path / "tables/table-mine.csv")["model"][1] == "'=1+1 & <b>"
    build.write(tmp_path, "report")
    assert "=1+1 &amp; &lt;b&gt;" in (tmp_path / "report.html").read_text()


def test_the_speed_figure_plots_each_timed_runs_own_bleu(tmp_path):
    write_scores(tmp_path, REAL, "artifacts: {table4: null, table5: null, table2: null}")
    build.write(tmp_path, "speed")
    points = pd.read_csv(tmp_path / "figures/speed.csv").set_index(["model", "decoder", "batch"])
    for batch in (1, 32):
        point = points.loc["GLAT + RenewNAT", "native", batch]
        assert (point["sentences_per_second"], point["sacrebleu"]) == (250, 13)


TIMED_TABLE = """
variants:
  greedy: {like: teacher, decoding: {beam: 1, engine: ctranslate2}}
  four: {like: cmlm, label: 'Ω {word} $a_$ \\frac', decoding: {passes: 4}}
tables:
  mine:
    {title: $x^$ in λ, rows: [teacher, greedy, cmlm, four, dat], baseline: teacher, timed: true}
"""


def test_any_row_is_timed_and_tested_and_its_label_stays_text(tmp_path):
    write_scores(tmp_path, REAL, TIMED_TABLE, right=lambda _, name: 10 + ("four" in name))
    rows = table(tmp_path, "table-mine")
    assert [cells[0] for cells in rows.values()] == ["T", "T", "10", "4", "1"]
    assert rows["greedy"][-3:] == ["10.0", "10.0x", "100"] and "DA-Transformer §" in rows
    assert [cells[3] for cells in rows.values()] == ["50.00"] * 3 + ["55.00†", "50.00"]
    assert (tmp_path / "tables/table-mine.tex").read_text().isascii()
    build.write_all(tmp_path)
    points = pd.read_csv(tmp_path / "figures/speed-mine.csv").query("batch == 1")
    assert points["decoder"].tolist() == ["beam", "ct2-greedy", "torch", "torch", "torch"]
    assert points["model"].tolist()[3] == r"Ω {word} $a_$ \frac"


def test_a_variant_whose_decoding_changed_is_missing_until_it_is_scored_again(tmp_path):
    write_scores(tmp_path, REAL, TIMED_TABLE)
    describe(study_with(REAL, TIMED_TABLE.replace("passes: 4", "passes: 5")), tmp_path)
    cells = [*table(tmp_path, "table-mine").values()]
    assert (cells[2].count("missing"), cells[3].count("missing")) == (0, 7)


@pytest.mark.parametrize("fewer", ["base_models: [vanilla]", "train_baseline: false"])
def test_a_timing_of_runs_that_table_1_no_longer_has_is_left_out(tmp_path, fewer):
    kept = "tables: {mine: {rows: [transformer, glat_dslp], baseline: transformer}}"
    write_scores(tmp_path, REAL, kept)
    study = study_with(REAL, kept, fewer)
    describe(study, tmp_path)
    build.write(tmp_path, "speed")
    models = set(pd.read_csv(tmp_path / "figures/speed.csv")["model"])
    assert models == {row.label for row in study.artifacts["table1"] if "NPD" not in row.label}


def test_tables_give_the_share_of_raw_targets_and_count_test_sources(tmp_path):
    write_scores(tmp_path, REAL)
    file = tmp_path / "scores/runs/multi30k.de-en.glat.N6.seed1.json"
    counts = {"distilled": 190, "empty": 4, "unfinished": 6, "kept_raw": 10, "test_sources": 3}
    write_json(file, read_json(file) | {"distillation": counts})
    build.write(tmp_path, "table1")
    text = (tmp_path / "tables/table1.md").read_text()
    assert "the distilled text holds 3 test sources." in text
    settings = " ".join(appendix.settings(Results(tmp_path), "table1").notes)
    assert "5.0% of all kept their raw target." in settings


def test_a_label_that_looks_like_a_formula_is_text_in_every_csv_file(tmp_path):
    variants = "variants: {v: {like: glat, label: '=1+1', decoding: {length_beam: 2}}}"
    write_scores(
        tmp_path,
        REAL,
        ONLY_GLAT,
        variants,
        "tables: {t: {rows: [glat, v], baseline: v, timed: true}}",
    )
    build.write(tmp_path, "speed-t")
    build.write(tmp_path, "table-t")
    for name in ("figures/speed-t", "tables/table-t"):
        text = (tmp_path / f"{name}.csv").read_text()
        assert text.count("=1+1") == text.count("'=1+1") > 0
    write_csv(tmp_path / "any.csv", pd.DataFrame({"@a": ["\t=1", "-2+3", "-0.19", "-"], "b": -1.5}))
    cells = [line.split(",")[0] for line in (tmp_path / "any.csv").read_text().splitlines()]
    assert cells == ["'@a", "'\t=1", "'-2+3", "-0.19", "-"]


def test_a_base_model_and_its_renewnat_share_a_hue_that_no_other_row_has():
    study = study_with("{base_models: [ctc, cmlm, glat], train_baseline: false}")
    colours = _colours(row for row in study.artifacts["table1"] if "NPD" not in row.label)
    shades = {label: colormaps["tab20"].colors.index(each[:3]) for label, each in colours.items()}
    assert list(shades.values()) == [0, 3, 2, 5, 7, 6]  # a hue has two neighbouring ones


def test_a_table_says_which_row_is_the_best_model_and_by_which_scores(tmp_path):
    write_scores(tmp_path, REAL, ONLY_GLAT)
    file = tmp_path / "scores/runs/multi30k.de-en.glat-renewnat.N6-K2.seed1.json"
    write_json(file, read_json(file) | {"valid_sacrebleu": 2})
    build.write(tmp_path, "table1")
    assert (
        "models/best is GLAT + RenewNAT: of the one-pass models it has the best validation "
        "sacreBLEU, 2.00, before GLAT with 1.00."
    ) in (tmp_path / "tables/table1.md").read_text()


@pytest.mark.parametrize(("tokenized", "columns"), [("false", 4), ("true", 3)])
def test_a_corpus_that_comes_in_lower_case_has_no_real_reference(tmp_path, tokenized, columns):
    corpus = f"{{directions: [iwslt14.de-en], corpora: {{iwslt14: {{tokenized: {tokenized}}}}}}}"
    write_scores(tmp_path, corpus, ONLY_GLAT)
    for file in tmp_path.glob("scores/runs/*"):
        write_json(file, read_json(file) | {"references_lack": "capitals"})
    assert len(table(tmp_path, "table1-metrics")["GLAT"]) == columns
    for name in ("table1", "summary"):
        scores = pd.read_csv(tmp_path / f"tables/{name}.csv")["sacrebleu_real_reference"]
        assert scores.isna().all() == (tokenized == "true")


def test_the_summary_leaves_out_a_variant_that_was_dropped_or_changed(tmp_path):
    write_scores(tmp_path, REAL, TIMED_TABLE)
    describe(study_with(REAL, TIMED_TABLE.replace("passes: 4", "passes: 5")), tmp_path)
    build.write(tmp_path, "table4")
    systems = set(pd.read_csv(tmp_path / "tables/summary.csv")["decoding"])
    assert "variant-greedy" in systems and "variant-four" not in systems


def test_files_that_cannot_be_written_whole_stay_as_they_were(tmp_path):
    write_scores(tmp_path, REAL, ONLY_GLAT)
    build.write(tmp_path, "speed")
    files = {file: file.read_bytes() for file in tmp_path.glob("figures/*")}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (16_384, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            build.write(tmp_path, "speed")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_bytes() for file in tmp_path.glob("figures/*")} == files
