import re
from collections import Counter
from itertools import islice

import pytest
from helpers import GENERATED, segmenter_in, with_subwords
from hypothesis import given
from hypothesis import strategies as st

from renewnat.config.corpus import SPLITS
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines
from renewnat.stages.data.clean import clean
from renewnat.stages.data.generate import Grammar, distinct_pairs, generate
from renewnat.stages.data.segment import segment
from renewnat.stages.data.subwords import learn
from renewnat.text.vocabulary import FIRST_WORD, SPECIALS, UNK, Vocabulary
from renewnat.text.words import normalize


def test_cleaning_drops_whole_pairs_and_only_from_training(tmp_path):
    files = [tmp_path / "de", tmp_path / "en"]
    write_lines(files[0], ["a\tb\xa0c", " ", "scho\u0308n\rja"])
    write_lines(files[1], ["one", "two", "three"])
    clean(GENERATED, files * 3, 2, tmp_path)
    assert list(read_lines(tmp_path / "train.de")) == ["a b c", "schön ja"]
    assert list(read_lines(tmp_path / "train.en")) == ["one", "three"]
    assert list(read_lines(tmp_path / "test.de")) == ["a b c", "", "schön ja"]


def test_segmenting_drops_long_pairs_and_keeps_the_rest_aligned(tmp_path, text, subwords):
    files = [text / f"{split}.{language}" for split in SPLITS for language in ("de", "en")]
    clean(GENERATED, files, 1, tmp_path / "text")
    segment(GENERATED.but(max_length=15), tmp_path / "text", subwords, 2, tmp_path)
    segmenter = segmenter_in(subwords)
    raw = zip(read_lines(text / "train.de"), read_lines(text / "train.en"), strict=True)
    short = [pair for pair in raw if all(len(segmenter.split(side)) <= 15 for side in pair)]
    kept = zip(read_lines(tmp_path / "train.de"), read_lines(tmp_path / "train.en"), strict=True)
    assert 0 < len(short) < 500
    assert [tuple(segmenter.join(side.split()) for side in pair) for pair in kept] == short
    fates = {"kept": len(short), "dropped: too many subwords": 500 - len(short)}
    assert read_json(tmp_path / "counts.json")["cleaning"] == fates
    with pytest.raises(RenewNATError, match=r"too many subwords.*max_dropped"):
        segment(
            GENERATED.but(max_length=15, max_dropped=0.01), tmp_path / "text", subwords, 1, tmp_path
        )


@pytest.mark.parametrize(
    ("line", "fate"), [("Hund " * 99, "too many subwords"), ("", "an empty side")]
)
def test_a_validation_pair_that_training_cannot_take_is_counted(
    tmp_path, text, subwords, line, fate
):
    files = [text / f"{split}.{language}" for split in SPLITS for language in ("de", "en")]
    files[2] = tmp_path / "valid"
    write_lines(files[2], [line, *islice(read_lines(text / "valid.de"), 1, None)])
    clean(GENERATED, files, 1, tmp_path / "text")
    segment(GENERATED, tmp_path / "text", subwords, 1, tmp_path)
    counts = read_json(tmp_path / "counts.json")
    assert counts["pairs"]["valid"] == len(list(read_lines(tmp_path / "valid.de"))) == 19
    assert counts["validation"] == {"kept": 19, f"dropped: {fate}": 1}


@pytest.mark.parametrize(("sentences", "short"), [(250, 0), (250, 1), (20, 0)])
def test_a_corpus_of_paragraphs_is_refused_with_advice_to_split_them(
    tmp_path, text, sentences, short
):
    files = [tmp_path / "de", tmp_path / "en"]
    for file in files:
        lines = list(read_lines(text / f"train.{file.name}"))
        write_lines(file, [*(" ".join(lines[n:][:sentences]) for n in range(99)), *lines[:short]])
    corpus = with_subwords(500)
    clean(corpus, files * 3, 1, tmp_path / "text")
    with pytest.raises(RenewNATError, match="paragraphs, not sentences: split them"):
        learn(corpus, tmp_path / "text", tmp_path / "subwords")
        segment(corpus, tmp_path / "text", tmp_path / "subwords", 1, tmp_path)


def test_a_vocabulary_too_large_for_the_corpus_is_explained(tmp_path, text):
    with pytest.raises(RenewNATError, match=r"size 50,000 .* yields only \d+") as refusal:
        learn(with_subwords(50_000), text, tmp_path)
    learn(with_subwords(int(re.findall(r"\d+", str(refusal.value))[-1])), text, tmp_path)
    with pytest.raises(RenewNATError, match=r"alone take 3\d\d"):
        learn(with_subwords(100), text, tmp_path)


@given(st.text() | st.text("▁½²ﬁ\uff0c。… a\u0308\u200b\ufffd\t\0"))
def test_sentencepiece_returns_the_normalized_text(subwords, line):
    segmenter = segmenter_in(subwords)
    assert segmenter.decode(segmenter.encode(line)) == normalize(line)


@given(st.lists(st.sampled_from([*SPECIALS, "@@", "Hund", "雪", "🙂", "<0x0A>"]), min_size=1))
def test_text_that_looks_like_a_symbol_is_text(subwords, words):
    segmenter, line = segmenter_in(subwords), " ".join(words)
    assert min(segmenter.encode(line)) >= FIRST_WORD
    assert segmenter.decode(segmenter.encode(line)) == line


def test_a_piece_that_spells_a_special_symbol_is_not_that_symbol():
    assert Vocabulary(["a"]).ids(["a", "[MASK]", "<pad>"]) == [FIRST_WORD, UNK, UNK]


def test_a_predicted_line_feed_does_not_break_the_line(subwords):
    assert segmenter_in(subwords).join(["a", "<0x0A>", "b"]) == "a b"


def test_the_generator_is_seeded():
    first, again, other = (list(islice(distinct_pairs(seed), 50)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("language", ["de", "en"])
def test_no_generated_sentence_is_in_two_splits(tmp_path, language):
    generator = GENERATED.generator
    generate(generator, tmp_path)
    lines = {line for file in tmp_path.glob(f"*.{language}") for line in read_lines(file)}
    assert len(lines) == generator.train + generator.valid + generator.test


def test_the_generated_corpus_has_what_makes_nat_hard():
    grammar = Grammar(1)
    pairs = [grammar.sentence() for _ in range(20_000)]
    assert max(Counter(german for german, _ in set(pairs)).values()) > 2  # valid translations
    differences = {len(english.split()) - len(german.split()) for german, english in pairs}
    assert min(differences) < 0 < max(differences)
    german, english = ("\n".join(side) for side in zip(*pairs, strict=True))
    assert re.search(r"weil .* ausgewählt haben\.", german)  # the verb comes last
    assert all(f"{form} Hund" in german for form in ("ein kleiner", "der kleine", "einem kleinen"))
    assert not re.search(r"\b[Aa] [aeiou]|\b[Aa]n [^aeiou]", english)
