"""An own corpus's held-out sentences are not trained on."""

import zipfile
from pathlib import Path

import pytest
from helpers import DATA, needs_data, study_with

from renewnat.config.corpus import Distilled
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_json, write_aligned, write_lines
from renewnat.stages.data.clean import clean
from renewnat.stages.distill.given import import_distilled
from renewnat.stages.evaluate.scores import record_corpus
from renewnat.study import layout

OWN = "{directions: [own.de-en], corpora: {own: {languages: [de, en], train: train.tsv, %s}}}"
MISMATCHED = "corpora: {own: {train: {files: train.tsv, trusted: true}}}"  # as made-up pairs are
GIVEN = "valid: valid.tsv, test: test.tsv"


def write(name, pairs):
    write_lines(Path(name), map("\t".join, pairs))


@pytest.fixture
def pairs(tmp_path, monkeypatch, text):
    """The first 100 are in train.tsv. No two share a sentence."""
    monkeypatch.chdir(tmp_path)
    found = dict(read_aligned(text / "train.de", text / "train.en"))
    found = [(source, target) for target, source in {t: s for s, t in found.items()}.items()]
    for name, part in {
        "train": found[:100],
        "valid": found[100:110],
        "test": found[110:120],
    }.items():
        write(f"{name}.tsv", part)
    return found


def prepared(settings=GIVEN, *overlays):
    """As the workflow would leave it, with a stand-in for the subwords."""
    study = study_with(OWN % settings, *overlays)
    study.texts.earlier.remember()
    direction = study.texts.direction("own.de-en")
    for id_ in (direction.corpus_id, direction.test_corpus):
        if not layout.CorpusFiles(id_).text.exists():
            clean(study.texts.corpora[id_], [], 1, layout.CorpusFiles(id_).text)
    layout.CorpusFiles(direction.corpus_id).pieces.mkdir(exist_ok=True)
    return direction


def split_of(direction, split):
    folder = layout.CorpusFiles(direction.test_corpus if split == "test" else direction.corpus_id)
    return list(zip(*direction.read(folder.text, split), strict=True))


def counts_of(direction):
    return read_json(layout.CorpusFiles(direction.corpus_id).text / "counts.json")


def test_pairs_that_share_either_sentence_leave_and_are_counted(pairs):
    write("valid.tsv", [pairs[0], pairs[100]])
    test = [(pairs[1][0].upper(), pairs[110][1]), (pairs[111][0], f" {pairs[2][1]}"), pairs[112]]
    write("test.tsv", test)
    direction = prepared()
    assert split_of(direction, "train") == pairs[3:100] and len(split_of(direction, "test")) == 3
    counts = counts_of(direction)
    assert (counts["left_out"], counts["overlap"]) == (3, {"de": 0, "en": 0})
    kept = prepared(f"{GIVEN}, drop_overlap: false")
    assert split_of(kept, "train") == pairs[:100] and counts_of(kept)["overlap"] == {
        "de": 1,
        "en": 1,
    }


def test_a_test_set_that_is_the_training_text_is_refused(pairs):
    with pytest.raises(RenewNATError, match="Every training pair shares a sentence"):
        prepared("valid: valid.tsv, test: train.tsv")


def test_a_new_test_file_trains_anew_only_if_it_changes_the_training_text(pairs):
    def with_test(*numbers):
        write("test.tsv", [pairs[number] for number in numbers])
        direction = prepared()
        assert split_of(direction, "test") == [pairs[number] for number in numbers]
        assert split_of(direction, "train") == [pairs[n] for n in range(100) if n not in numbers]
        return direction.corpus_id

    first = with_test(110, 111)
    assert with_test(112, 113) == first
    second = with_test(112, 5)
    assert with_test(5, 114) == second != first
    assert with_test(110, 111) == first and with_test(115, 6) not in (first, second)


def test_a_downloaded_test_file_is_checked_for_overlap(pairs, server):
    first = prepared().corpus_id
    server.files["test.tsv"] = "\t".join(pairs[115]).encode()
    study = study_with(OWN % f"valid: valid.tsv, test: '{server.url}/test.tsv'")
    assert study.texts.direction("own.de-en").corpus_id == first


@pytest.mark.parametrize("settings", [GIVEN, "split: {seed: 1}"])
def test_runs_from_before_the_overlap_was_dropped_stay_if_there_was_none(pairs, settings):
    earlier = prepared(f"{settings}, drop_overlap: false")
    assert prepared(settings) == earlier
    write(
        "train.tsv",
        [*pairs[:111], *((one, pairs[n][1]) for n, (one, _) in enumerate(pairs[200:300]))],
    )
    earlier = prepared(f"{settings}, drop_overlap: false", MISMATCHED)
    assert prepared(settings, MISMATCHED).corpus_id != earlier.corpus_id


def assert_apart(direction):
    splits = [split_of(direction, split) for split in ("train", "valid", "test")]
    for side in (0, 1):
        sets = [{pair[side].casefold() for pair in split} for split in splits]
        assert all(sets) and sum(map(len, sets)) == len(set().union(*sets))


def test_drawn_sets_are_held_out_on_both_sides(pairs):
    write("train.tsv", [(source, pairs[n % 70][1]) for n, (source, _) in enumerate(pairs[:300])])
    assert_apart(prepared("split: {seed: 1}", MISMATCHED))


@needs_data
def test_tatoebas_references_are_not_in_its_training_text(pairs):
    with zipfile.ZipFile(DATA / "tatoeba/deu-eng.zip") as archive:
        lines = archive.read("deu.txt").decode().split("\n")[40_000:60_000]
    write("train.tsv", [line.split("\t")[1::-1] for line in lines])
    direction = prepared("split: {seed: 1}")
    assert_apart(direction)
    assert counts_of(direction)["left_out"] > 500


def test_given_distilled_text_loses_the_pairs_that_overlap_held_out_sets(pairs):
    direction = prepared()
    write_aligned([Path("a.de"), Path("a.en")], pairs[95:125])
    given = Distilled(source="a.de", target="a.en", tokenized=False)
    import_distilled(
        direction, given, layout.CorpusFiles(direction.corpus_id).text, 1, Path("out"), True
    )
    assert (
        list(read_aligned(Path("out/train.de"), Path("out/train.en")))
        == pairs[95:100] + pairs[120:125]
    )


def test_more_tests_stay_as_given_with_their_overlap(pairs):
    direction = prepared()
    write_aligned([Path("more/test.de"), Path("more/test.en")], pairs[98:103])
    text = layout.CorpusFiles(direction.corpus_id).text
    record_corpus(direction, text, text, text, [Path("more")], [], Path("record.json"))
    assert read_json(Path("record.json"))["more_tests"] == {"more": {"de": 2, "en": 2, "pairs": 5}}


def test_given_distilled_text_keeps_its_students_unless_a_new_test_set_takes_a_pair(pairs):
    write_aligned([Path("given.de"), Path("given.en")], [*pairs[:100], pairs[130]])
    overlay = "distilled: {own.de-en: {source: given.de, target: given.en, tokenized: false}}"

    def distilled(settings=GIVEN):
        prepared(settings)
        study = study_with(OWN % settings, overlay)
        study.texts.earlier.remember()
        (id_,) = study.texts.distillations
        layout.DatasetFiles(id_).folder.mkdir(parents=True, exist_ok=True)
        return id_

    first = distilled(f"{GIVEN}, drop_overlap: false")
    assert distilled() == first
    write("test.tsv", pairs[120:130])
    assert distilled() == first
    write("test.tsv", pairs[120:131])
    assert distilled() != first
