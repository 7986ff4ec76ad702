"""A corpus as the papers share it: Moses tokens in BPE, with its codes and dictionary."""

import io
from collections import Counter

import pytest
from helpers import CHECK, DATA, Workflow, config_with, needs_data, renewnat
from sacrebleu import BLEU
from sacremoses import MosesTokenizer
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from renewnat.config.corpus import SPLITS, Segmented
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines
from renewnat.stages.data.segmented import check_known, import_subwords
from renewnat.text.pieces import SubwordNmt
from renewnat.text.vocabulary import Vocabulary

STUDY = """
directions: [shared.de-en]
corpora:
  shared:
    languages: [de, en]
    train: {files: [train.de, train.en]}
    valid: {files: [valid.de, valid.en]}
    test: {files: [test.de, test.en]}
    segmented: {codes: code, dictionary: dict.txt}
    subwords: {kind: subword-nmt, size: 400}
    moses: {normalize_punctuation: false, strip_diacritics: false, split_hyphens: true, case: lower,
      max_words: 3, max_ratio: null}
    max_length: 64
    preset: tiny
distilled: {shared.de-en: {source: train.de, target: distilled.en, tokenized: true}}
artifacts: {table4: null}
tables: {t: {rows: [glat], baseline: glat}}
"""
ODD = "d@@ o@@ g &apos;s 4 @-@ year"  # not as the codes, or Moses, would split it again


@pytest.fixture
def shared(tmp_path, text):
    tokens = {
        file.name: [MosesTokenizer().tokenize(s.lower(), return_str=True) for s in read_lines(file)]
        for file in sorted(text.glob("*.??"))
    }
    with (tmp_path / "code").open("w") as codes:
        learn_bpe(tokens["train.de"] + tokens["train.en"], codes, 400)
    bpe, counts = BPE(io.StringIO((tmp_path / "code").read_text())), Counter()
    for name, lines in tokens.items():
        pieces = [*map(bpe.process_line, lines), ODD]
        write_lines(tmp_path / name, pieces)
        counts.update(" ".join(pieces).split())
    write_lines(tmp_path / "distilled.en", [*read_lines(tmp_path / "train.en")][::-1])
    write_lines(tmp_path / "dict.txt", (f"{piece} {n}" for piece, n in counts.most_common()))
    return tmp_path


def test_it_is_trained_on_and_scored_as_it_is_and_its_model_takes_raw_text(shared, fairseq_python):
    result = Workflow(shared, *CHECK).run(overlay=STUDY)
    assert result.returncode == 0, result.stdout
    for split in SPLITS[:2]:
        (pieces,) = shared.glob(f"work/corpora/*/pieces/{split}.en")
        assert pieces.read_text() == (shared / f"{split}.en").read_text()
    (distilled,) = shared.glob("work/datasets/*.distilled-*/pieces/train.en")
    assert distilled.read_text() == (shared / "distilled.en").read_text()

    results, run = shared / "results/check", "shared.de-en.glat.N2.seed1"
    symbols = [line.split()[0] for line in read_lines(shared / "dict.txt")]
    assert [*read_lines(results / "models" / run / "vocabulary.txt")][6:] == symbols
    scores = read_json(results / f"scores/runs/{run}.json")
    lengths = [len(line.split()) for line in read_lines(shared / "test.de")]
    assert [*map(int, scores["source_lengths"].split())] == lengths
    ours, theirs = (
        [f"{line} ".replace("@@ ", "") for line in read_lines(file)]
        for file in (results / f"translations/{run}/pieces/torch.txt", shared / "test.en")
    )
    as_published = BLEU(tokenize="none", force=True).corpus_score(ours, [theirs])
    statistics = [[*map(int, line.split())] for line in scores["systems"]["torch"]["sentences"]]
    assert as_published.ref_len in [*map(sum, zip(*statistics, strict=True))]
    assert scores["systems"]["torch"]["tokenized_bleu"] == pytest.approx(as_published.score)

    explained = renewnat("translate", results / "models" / run, stdin=b"Ein Hund rennt.\n")
    assert explained.returncode == 0 and b"@@" not in explained.stdout
    assert "segmented" not in read_json(results / "models" / run / "config.json")["text"]


def imported(folder, **given):
    files = {"codes": folder / "code", "dictionary": folder / "dict.txt"} | given
    texts = [folder / "train.de", folder / "train.en"]
    sides = [map(str.split, read_lines(file)) for file in texts]
    symbols = import_subwords(Segmented(**files), sides, folder / "out")
    Vocabulary(symbols).save(folder / "out")
    check_known(texts, folder / "out")
    return symbols


@needs_data
def test_with_iwslts_published_codes_a_model_would_split_text_as_it_was_published(tmp_path):
    iwslt = DATA / "iwslt14"
    bpe = BPE(io.StringIO((iwslt / "bpe/code").read_text()))
    for name in ("train.de", "train.en"):
        write_lines(
            tmp_path / name, map(bpe.process_line, read_lines(iwslt / "train-sample" / name))
        )
    imported(tmp_path, codes=iwslt / "bpe/code", dictionary=None)
    ours = SubwordNmt(tmp_path / "out")
    for name in ("test.de", "test.en"):
        check_known([iwslt / "bpe" / name], tmp_path / "out")
        split = [ours.split(line.split()) for line in read_lines(iwslt / "tokenized" / name)]
        assert split == [line.split() for line in read_lines(iwslt / "bpe" / name)]


def test_fastbpes_codes_serve_too_and_the_text_can_give_the_symbols(shared):
    write_lines(shared / "fast", (f"{merge} 7" for merge in [*read_lines(shared / "code")][1:]))
    symbols = imported(shared, codes=shared / "fast", dictionary=None)
    assert (shared / "out/bpe.codes").read_text() == (shared / "code").read_text()
    assert set(symbols) == {s for file in shared.glob("train.*") for s in file.read_text().split()}


@pytest.mark.parametrize(
    ("key", "lines", "message"),
    [
        ("codes", ["#version: 0.2", "x y"], "was not made with the codes"),
        ("codes", ["a dog runs away"], "line 1: 'a dog runs away' is not a merge"),
        ("codes", [], "holds no merges"),
        ("dictionary", ["hund 4"], r"100% of the subwords in .*train.de are unknown"),
        ("dictionary", ["a 4", "e n</w>"], "line 2: 'e n</w>' is not a subword and its count"),
    ],
)
def test_other_files_are_refused(shared, key, lines, message):
    write_lines(shared / "other", lines)
    with pytest.raises(RenewNATError, match=message):
        imported(shared, **{key: shared / "other"})


def test_a_dictionary_of_one_language_is_refused(shared):
    german = set((shared / "train.de").read_text().split())
    write_lines(shared / "dict.de.txt", (f"{piece} 1" for piece in sorted(german)))
    with pytest.raises(RenewNATError, match=r"of the subwords in .*train.en are unknown"):
        imported(shared, dictionary=shared / "dict.de.txt")


def test_it_needs_to_know_how_its_text_was_tokenized():
    overlay = "corpora: {own: {languages: [de, en], train: a.tsv, segmented: {codes: code}}}"
    with pytest.raises(RenewNATError, match="the text's moses settings"):
        config_with(overlay)
