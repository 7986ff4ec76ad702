"""Reports, from made-up scores whose right reading is known."""

import re

import pandas as pd
import pytest
from helpers import study_with

from renewnat.evaluation.metrics import bleu_from
from renewnat.files import read_json, write_json
from renewnat.report import build, paper
from renewnat.report.claims import claims
from renewnat.report.results import Results
from renewnat.report.tables import measured_table
from renewnat.study.results_folder import describe as write_manifest

REAL = "directions: [multi30k.de-en]"
HOSTILE = r"R&D_1 100% <b> \x"


def as_in_the_paper(run, system):
    """How many of each sentence's 20 words a system gets right."""
    if not run.renews or system == "torch-draft":
        return 10
    strategy = {"target_tokens": 0, "mixed_tokens": 1}.get(run.training.strategy, -1)
    return 13 + system.endswith("npd") + strategy - (run.network.renew_layers != 2)


def describe(study, folder):
    write_manifest(study.manifest(), folder / "config.yaml", folder / "scores/study.json")


def write_scores(folder, *overlays, right=as_in_the_paper, alpha=0.5):
    study = study_with(*overlays)
    describe(study, folder)
    latencies = {}
    for run in study.runs.values():
        systems = {}
        for name, decoding in study.systems_of(run).items():
            hits = right(run, name) + 2 * (run.seed - 1)
            sentence = [hits] * 4 + [20] * 6
            metrics = ["bleu", "bleu_real_reference", "tokenized_bleu", "chrf", "repetition"]
            systems[name] = dict.fromkeys(metrics, bleu_from(sentence)) | {"signature": "a|b"}
            systems[name]["sentences"] = [" ".join(map(str, [*sentence, 20 - hits, 20]))] * 200
            systems[name]["decoding"] = decoding.model_dump()
            timing = {"run": run.name, "system": name, "decoding": decoding.model_dump()}
            timing["mean_ms"] = {"beam": 100, "onnx": 4}.get(name, 10)
            timing["bleu"] = hits
            for timed in study.speed_figures.values():
                for file, runs in study.timings_of(timed).items():
                    if name in runs.get(run.name, ()):
                        latencies.setdefault(file, []).append(timing)
        token = {"draft": HOSTILE, "confidence": 0.1, "masked": True, "final": "b"}
        content = {
            "format_version": 2,
            "id": run.id,
            "run": run.model_dump(),
            "decoding": study.config.decoding.model_dump(),
            "tuned": {"alpha": alpha},
            "valid_sacrebleu": 1,
            "valid_sweeps": {"alpha": {0.5: run.seed, 0: 0}, "delta": {0.3: 1}},
            "parameters": 5,
            "checkpoints": {"bleu": {1: 0, 2: 1}, "hardware": HOSTILE},
            "references_lack": "",
            "provenance": {"commit": None, "versions": {}},
            "examples": [{"source": HOSTILE, "reference": HOSTILE, "tokens": [token]}],
            "source_lengths": "1 2 3 4 5 6 7 8 9 10 " * 20,
            "systems": systems,
        }
        write_json(folder / f"scores/runs/{run.name}.json", content)
    for direction, measured in latencies.items():
        timing = {"format_version": 2, "run_ids": {}, "hardware": HOSTILE, "sentences": 5}
        timing |= study.config.model_dump(include={"decoding", "timing"})
        write_json(
            folder / f"scores/timing/{direction}.json",
            timing | {"latencies": measured, "batched": measured},
        )


def table(folder, name):
    build.write(folder, name.removesuffix("-published"))
    lines = (folder / f"tables/{name}.md").read_text().splitlines()
    cells = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines if line[:1] == "|"]
    return {label: values for label, *values in cells[2:]}


def verdicts(folder):
    return {claim.statement: claim.verdict for claim in claims(Results(folder))}


def test_table_1_has_the_papers_own_rows_and_npd_for_the_base_models(tmp_path):
    write_scores(tmp_path)
    rows = table(tmp_path, "table1")
    assert "GLAT w/ NPD (m=5)" in rows and len(rows) == 14
    assert rows["GLAT + RenewNAT"] == ["1", "65.00†", "65.00", "65.00", "10.0x", "25.0x"]
    assert rows["Transformer w/ KD"] == ["T", "50.00", "50.00", "50.00", "1.0x", "-"]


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
    assert sweep["valid_sacrebleu"].tolist() == [1.5, 1.5]


def test_figure_3_counts_the_sentences_in_each_bin(tmp_path):
    write_scores(tmp_path, "ablations: {length_edges: [4, 20]}")
    build.write(tmp_path, "figure3")
    bins = pd.read_csv(tmp_path / "figures/figure3.csv").query("model == 'GLAT'").fillna(-1)
    assert bins["source_length"].tolist() == ["0 to 3", "4 to 19", "20+"]
    assert bins["sentences"].tolist() == [60, 140, 0]
    assert bins["tokenized_bleu"].tolist() == pytest.approx([50, 50, -1])


def test_scores_like_the_papers_support_every_claim(tmp_path):
    write_scores(tmp_path, REAL)
    assert list(verdicts(tmp_path).values()) == ["supported"] * 12


@pytest.mark.parametrize(
    ("right", "verdict"),
    [
        (lambda *system: 25 - as_in_the_paper(*system), "contradicted"),
        (lambda *_: 10, "not significant"),
    ],
)
def test_other_scores_do_not(tmp_path, right, verdict):
    write_scores(tmp_path, REAL, right=right)
    found = verdicts(tmp_path)
    assert found.pop("It has about the speed and the size of its base model.") == "supported"
    assert set(found.values()) == {verdict}


@pytest.mark.parametrize(("slow", "verdict"), [("glat", "contradicted"), ("ctc", "supported")])
def test_a_slow_model_of_the_papers_contradicts_the_claim_of_equal_speed(tmp_path, slow, verdict):
    write_scores(tmp_path, REAL, "base_models: [glat, ctc]")
    timing = read_json(tmp_path / "scores/timing/multi30k.de-en.json")
    for latency in timing["latencies"]:
        latency["mean_ms"] *= 1.2 if f"{slow}-renewnat" in latency["run"] else 1
    write_json(tmp_path / "scores/timing/multi30k.de-en.json", timing)
    assert verdicts(tmp_path)["It has about the speed and the size of its base model."] == verdict


def test_a_gain_that_the_draft_has_already_is_not_credited_to_renewal(tmp_path):
    write_scores(tmp_path, REAL, right=lambda run, _: 10 + 3 * run.renews)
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


def test_a_claim_needs_all_its_rivals_and_enough_sentences(tmp_path):
    write_scores(tmp_path, REAL, "ablations: {layers: [[6, 2], [6, 4]], length_edges: [10]}")
    found = verdicts(tmp_path)
    assert found["Of six decoder layers, two should renew."] == "not tested"
    assert found["RenewNAT gains at every source length."] == "not significant"


def test_a_timing_from_other_decoding_settings_is_missing(tmp_path):
    write_scores(tmp_path, "directions: [multi30k.de-en, multi30k.en-de]")
    file = tmp_path / "scores/timing/multi30k.en-de.json"
    timing = read_json(file)
    timing["decoding"]["length_beam"] = 9
    write_json(file, timing)
    assert table(tmp_path, "table1")["GLAT"][-2] == "missing"


def test_a_changed_recipe_is_not_compared_with_the_paper(tmp_path):
    shipped = study_with("directions: [wmt14.de-en, wmt16.en-ro, iwslt14.de-en]")
    assert set(shipped.corpora) == paper.CORPUS_IDS
    write_scores(
        tmp_path, "{directions: [wmt16.en-ro], corpora: {wmt16: {moses: {strip_diacritics: no}}}}"
    )
    results = Results(tmp_path)
    assert paper.comparison(
        results, measured_table(results, "table1"), paper.published_table("table1")
    ).empty


def test_a_generated_corpus_tests_no_claim(tmp_path):
    write_scores(tmp_path)
    assert set(verdicts(tmp_path).values()) == {"not tested"}


@pytest.mark.parametrize("stale", [False, True])
def test_a_missing_or_outdated_run_is_marked_and_tests_nothing(tmp_path, stale):
    write_scores(tmp_path, REAL)
    file = tmp_path / "scores/runs/multi30k.de-en.glat.N6.seed1.json"
    if stale:
        write_json(file, read_json(file) | {"id": "from another config"})
    else:
        file.unlink()
    rows, found = table(tmp_path, "table1"), verdicts(tmp_path)
    assert rows["GLAT"][1:5] == ["missing"] * 4 and rows["GLAT + RenewNAT"][1] == "65.00"
    assert found["RenewNAT improves on GLAT."] == "not tested"
    assert found["RenewNAT improves on Vanilla NAT."] == "supported"


def test_a_study_without_any_scores_still_gets_its_page(tmp_path):
    describe(study_with(), tmp_path)
    assert len(build.write_all(tmp_path)) == 21
    assert "These runs have no scores" in (tmp_path / "report.html").read_text()


def test_the_page_compares_only_equal_corpora_and_keeps_text_as_text(tmp_path):
    write_scores(tmp_path, REAL, "artifacts: {table5: [iwslt14.de-en]}")
    build.write_all(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert page.count("are not compared") == 4
    assert "<td>65.00</td><td>30.12</td><td>+34.88</td>" in page
    assert "<b>" not in page and r"R&amp;D_1 100% &lt;b&gt; \x" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    latex = r"R\&D\_1 100\% \textless{}b\textgreater{} \textbackslash{}x"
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
    assert rows[r"=1+1 \& \<b\>"][:2] == ["9,000", "65.00†"]
    assert "† differs from CTC at" in (tmp_path / "tables/table-mine.md").read_text()
    assert pd.read_csv(tmp_path / "tables/table-mine.csv")["model"][1] == "'=1+1 & <b>"
    build.write(tmp_path, "report")
    assert "=1+1 &amp; &lt;b&gt;" in (tmp_path / "report.html").read_text()


def test_the_speed_figure_plots_each_timed_runs_own_bleu(tmp_path):
    write_scores(tmp_path, REAL, "artifacts: {table4: null, table5: null, table2: null}")
    build.write(tmp_path, "speed")
    points = pd.read_csv(tmp_path / "figures/speed.csv").set_index(["model", "decoder", "batch"])
    for batch in (1, 32):
        point = points.loc["GLAT + RenewNAT", "onnx", batch]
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
    assert [cells[2] for cells in rows.values()] == ["50.00"] * 3 + ["55.00†", "50.00"]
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
    assert "5.0% of all kept their raw target. The distilled text holds 3 test sources." in text
