"""Another system's translations, as a row and under `renewnat score`."""

from pathlib import Path

import pytest
from helpers import DEMO, DIRECTION, ROOT, segmenter_in, study_with

from renewnat.config.corpus import Text
from renewnat.config.external import External
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, sha256, write_lines
from renewnat.stages.evaluate.external import _both_forms, score_external
from renewnat.stages.evaluate.score_files import score_files
from renewnat.stages.evaluate.scorer import Scorer
from renewnat.study.results import ResultFiles
from renewnat.text.moses import CASED_MOSES
from renewnat.text.words import words_for

TABLE = "tables: {t: {rows: [glat, theirs], baseline: glat}}"


@pytest.fixture
def output(text):
    """Every third line lacks its first word."""
    lines = read_lines(text / "test.en")
    return [line if n % 3 else line.partition(" ")[2] for n, line in enumerate(lines)]


@pytest.fixture
def scored(tmp_path, text, subwords):
    def score(content, tokenized=None):
        (file := tmp_path / "theirs.en").write_bytes(content)
        given = {"variant": "theirs", "seed": 1, "tokenized": tokenized}
        system = External(direction=DIRECTION, file=file, sha256=sha256(file), **given)
        score_external(system, DEMO.config.decoding, subwords, text, 0, tmp_path / "scores.json")
        scores = read_json(tmp_path / "scores.json")["systems"]["given"]
        return {key: scores[key] for key in scores.keys() - {"decoding", "quoted"}}

    return score


def test_an_external_translation_scores_like_a_runs_however_it_is_saved(
    scored, output, text, subwords
):
    scorer = Scorer(DIRECTION.text, segmenter_in(subwords), [*read_lines(text / "test.en")])
    expected = scorer(output, [])
    assert 80 < expected["tokenized_bleu"] < 100
    assert scored("\n".join(output).encode()) == expected
    assert scored(("\r\n".join(output) + "\r\n").encode("utf-8-sig")) == expected
    tokens = [" ".join(words_for("en", CASED_MOSES).tokenize(line)) for line in output]
    in_bpe = "\n".join(tokens).replace("he ", "h@@ e ").encode()
    assert scored(in_bpe, tokenized=True) == expected
    with pytest.raises(RenewNATError, match=r"Set variants\.theirs\.tokenized to true"):
        scored(in_bpe)
    assert scored(in_bpe, tokenized=False)["bleu"] < expected["bleu"]
    with pytest.raises(RenewNATError, match=r"theirs\.en"):
        scored("\n".join(output[1:]).encode())


@pytest.mark.parametrize("tokenized", [False, True])
def test_an_external_translation_gets_the_corpuss_case_and_tokens(tmp_path, tokenized):
    moses = CASED_MOSES.but(case="lower", strip_diacritics=True)
    text = Text(source="en", target="ro", subwords="subword-nmt", moses=moses)
    line = "Și tu @-@ i Ță@@ ran ." if tokenized else "Și tu-i Țăran."
    assert _both_forms([line], tokenized, text, tmp_path) == (
        ["Și tu-i Țăran."],
        ["si tu @-@ i taran ."],
    )


def test_score_gives_the_tables_bleu(tmp_path, scored, output, text):
    expected = scored("\n".join(output).encode())["tokenized_bleu"]
    files = tmp_path / "theirs.en", [text / "test.en"]
    assert "tokenized_bleu" not in score_files(*files)
    assert score_files(*files, tokenized=True)["tokenized_bleu"] == pytest.approx(expected)
    like = ROOT / "results/reference/student/model"
    assert score_files(*files, like=like)["tokenized_bleu"] == pytest.approx(expected)
    write_lines(tmp_path / "one", ["a well-known man is sleeping."])
    write_lines(tmp_path / "other", ["a well-known man is running."])
    found = score_files(tmp_path / "one", [tmp_path / "other"], tokenized=True)
    assert found["tokenized_bleu"] == pytest.approx(100 * (7 / 8 * 5 / 7 * 4 / 6 * 3 / 5) ** 0.25)


def test_an_edited_file_is_another_score_and_a_moved_one_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def scored_as(name, content):
        Path(name).write_text(content)
        study = study_with(TABLE, f"variants: {{theirs: {{translations: {name}}}}}")
        (system,) = study.externals.values()
        return system.id, ResultFiles(study).scores(system.name).path

    first, moved, edited = scored_as("one", "a"), scored_as("two", "a"), scored_as("two", "b")
    assert first[0] == moved[0] != edited[0] and moved[1] != edited[1]


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("variants: {theirs: {translations: gone}}", "cannot read gone"),
        ("variants: {theirs: {raw: true}}", "translations take only"),
        ("variants: {theirs: {translations: [file, file]}}", "none twice"),
        ("tables: {t: {directions: [first, reverse]}}", "one for each direction"),
        ("tables: {t: {rows: [theirs], baseline: theirs}}", "add a trained row"),
        ("ablations: {figure2_rows: [theirs]}", "Figure 2 is on the validation set"),
        ("{variants: {v: {like: theirs}}, tables: {t: {rows: [glat, v]}}}", "and no start"),
    ],
)
def test_a_mistake_in_an_external_row_is_named(tmp_path, monkeypatch, overlay, message):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    with pytest.raises(RenewNATError, match=message):
        study_with(TABLE, "variants: {theirs: {translations: file}}", overlay)
