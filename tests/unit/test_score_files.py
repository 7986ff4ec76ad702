"""`renewnat score` gives the right score, or none."""

import pytest
from sacrebleu import BLEU

from renewnat.errors import RenewNATError
from renewnat.files import write_lines
from renewnat.stages.evaluate.score_files import score_files

SHORT = ["The cat sat on the mat", "A dog runs across the"]
WHOLE = ["The cat sat on the mat all day long and then slept.", "A dog runs across the big meadow."]


@pytest.fixture
def scored(tmp_path):
    def scored(hypotheses, *references, baseline=None, **options):
        files = {"hyp": hypotheses, "baseline": baseline or []}
        files |= {f"ref{number}": lines for number, lines in enumerate(references)}
        for name, lines in files.items():
            write_lines(tmp_path / name, lines)
        ours, other, *theirs = (tmp_path / name for name in files)
        return score_files(ours, theirs, baseline=other if baseline else None, **options)

    return scored


@pytest.mark.parametrize(
    "references", [(WHOLE, ["", " "]), (["", ""], WHOLE), ([WHOLE[0], ""], ["\u200b", WHOLE[1]])]
)
def test_a_blank_line_is_no_reference(scored, references):
    scores = scored(SHORT, *references, baseline=[WHOLE[0], "A dog"])
    assert scores == scored(SHORT, WHOLE, baseline=[WHOLE[0], "A dog"])
    assert scores["bleu"] == BLEU().corpus_score(SHORT, [WHOLE]).score < 50


def test_a_translation_without_any_reference_is_refused(scored):
    with pytest.raises(RenewNATError, match="hyp, line 2 has no reference"):
        scored(SHORT, [WHOLE[0], ""], ["", ""])
    assert scored([*SHORT, ""], [*WHOLE, ""])["bleu"] == scored(SHORT, WHOLE)["bleu"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('<seg id="1">The cat sat on the mat.</seg>', "SGML"),
        ("The c@@ at sat on the mat.", "marked by @@"),
        ("\u2581The \u2581c at \u2581sat \u2581down", "marked by \u2581"),
        ("The cat &apos;s on the mat", "Moses"),
        ("The cat sat on the mat .", "tokenized"),
        ("D-0 -0.3 The cat sat on the mat.", "fairseq-generate"),
        ("17\tThe cat sat on the mat.", "columns"),
    ],
)
def test_text_with_another_tools_marks_is_refused_in_any_file(scored, line, cause):
    marked, plain = [line] * 6, WHOLE * 3
    for name, files, baseline in [
        ("hyp", (marked, plain), None),
        ("ref1", (plain, plain, marked), None),
        ("baseline", (plain, plain), marked),
    ]:
        with pytest.raises(RenewNATError, match=f"{name} holds .*{cause}.*--trusted"):
            scored(*files, baseline=baseline)
    assert scored(marked, marked, trusted=True)["bleu"] == pytest.approx(100)


def test_a_stray_mark_is_text(scored):
    lines = [*WHOLE, "@@", "Type a@@ b here."]
    assert scored(lines, lines)["bleu"] == pytest.approx(100)


@pytest.mark.parametrize(
    ("line", "wrong", "code"),
    [("一只狗在草地上跑。", "en", "zh"), ("สุนัขกำลังวิ่ง", "en", "th"), ("สุนัขกำลังวิ่ง", "zh", "th")],
)
def test_a_script_in_which_the_tokenizer_finds_no_words_is_refused(scored, line, wrong, code):
    with pytest.raises(RenewNATError, match=f"--target {code}"):
        scored([line], [""], [line], target=wrong)
    assert scored([line], [line], target=f"{code}-CN")["bleu"] == pytest.approx(100)


@pytest.mark.parametrize(
    "lines",
    [
        ["T-1000 is back in town."],
        ["Name:\tTom is back in town."],
        ["T-1000 is back in town.", "S-400 missiles were sold.", "H-1 2.5 is the new model."],
    ],
)
def test_sentences_that_only_resemble_a_tools_output_are_scored(scored, lines):
    assert scored(lines, lines)["bleu"] == pytest.approx(100)


@pytest.mark.parametrize("line", ["H-0\t-0.31\tThe cat sat.", "T-0\tThe cat sat."])
def test_a_line_with_fairseqs_own_columns_is_refused(scored, line):
    with pytest.raises(RenewNATError, match="fairseq-generate"):
        scored([line], WHOLE[:1])
