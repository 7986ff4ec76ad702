"""The WMT14, WMT16 and IWSLT14 recipes."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from archives import pack, serve
from helpers import DATA, DEMO, Workflow, config_with, needs_data

from renewnat import Translator
from renewnat.config.corpus import SPLITS
from renewnat.config.ids import corpus_id
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines
from renewnat.stages.data.archives import check_training_pairs, member_pairs, sgml_segments
from renewnat.stages.data.clean import clean
from renewnat.stages.data.download import fetch, offer_addresses
from renewnat.stages.data.segment import segment
from renewnat.stages.data.subwords import learn
from renewnat.text.pieces import SubwordNmt
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import usual_forms, words_for

CORPORA = DEMO.config.corpora


def prepare(folder, name, overlay):
    config = config_with(json.dumps({"corpora": {name: overlay}}))
    corpus = config.corpora[name]
    offer_addresses(config.addresses)
    files = [folder / file.file_name for file in corpus.downloads()]
    for file, output in zip(corpus.downloads(), files, strict=True):
        fetch(file, [Path(name, file.file_name)], [], output, folder / "record.json")
    clean(corpus, files, 2, folder / "text")
    learn(corpus, folder / "text", folder / "subwords")
    segment(corpus, folder / "text", folder / "subwords", 2, folder / "pieces")
    return Segmenter(folder / "subwords", corpus.text(*corpus.languages))


@pytest.mark.parametrize(
    ("name", "language", "first", "sizes"),
    [
        ("wmt14", "de", "Die E @-@ Mail kommt von Tom &amp; Anna .", [174, 4, 4]),
        ("wmt16", "ro", "Si tara are o E @-@ Mail de la Tom &amp; Ana .", [116, 4, 4]),
        ("iwslt14", "en", "the e-mail comes from tom &amp; anna .", [58 - 2, 58 // 23, 20]),
    ],
)
def test_a_recipe_prepares_its_archives(tmp_path, server, name, language, first, sizes):
    server.faults.append("cut")
    segmenter = prepare(tmp_path / "work", name, serve(server, name))
    line = next(read_lines(tmp_path / f"work/pieces/train.{language}"))
    assert " ".join(segmenter.pieces.join(line.split())) == first
    counts = read_json(tmp_path / "work/text/counts.json")
    assert list(counts["pairs"].values()) == sizes
    assert counts["cleaning"]["dropped: an empty side"] == len(CORPORA[name].parts("train"))
    assert counts["cleaning"]["dropped: too many words"] == len(CORPORA[name].parts("train"))
    assert not list(tmp_path.rglob("escape"))


@pytest.mark.parametrize("name", ["wmt14", "wmt16", "iwslt14"])
@pytest.mark.parametrize(
    ("fault", "message"), [("checksum", "sha256"), ("404", "404"), ("lines", "config expects 7")]
)
def test_a_recipe_refuses_what_is_not_its_corpus(tmp_path, server, name, fault, message):
    overlay = serve(server, name)
    if fault == "checksum":
        next(iter(overlay["archives"].values()))["sha256"] = "0" * 64
    elif fault == "404":
        server.files.popitem()
    else:
        overlay["members"]["test"][0]["lines"] = 7
    with pytest.raises(RenewNATError, match=message):
        prepare(tmp_path, name, overlay)


def test_an_archive_without_the_papers_training_pairs_is_refused(tmp_path, server):
    overlay = serve(server, "iwslt14")
    del overlay["members"]["train_pairs"]
    with pytest.raises(RenewNATError, match=r"leaves 56 training pairs.* about 153,000"):
        prepare(tmp_path, "iwslt14", overlay)


def test_the_training_pairs_may_differ_by_a_hundredth_and_their_count_is_in_no_id():
    corpus = CORPORA["iwslt14"]
    for count in (151_470, 154_530):
        check_training_pairs(corpus, count)
    for count in (151_469, 154_531):
        with pytest.raises(RenewNATError, match="cut or changed"):
            check_training_pairs(corpus, count)
    assert corpus_id("iwslt14", corpus) == "iwslt14-7b0ecacc61"


@pytest.mark.parametrize("name", [name for name, corpus in CORPORA.items() if corpus.members])
def test_every_shipped_archive_has_a_checksum_or_a_count(name):
    corpus = CORPORA[name]
    for split in SPLITS:
        for part in corpus.parts(split):
            count = part.lines or (split == "train" and corpus.members.train_pairs)
            assert corpus.archives[part.archive].sha256 or count


@pytest.mark.parametrize("suffix", [".tgz", ".zip"])
def test_missing_short_and_damaged_members_are_named(tmp_path, suffix):
    archive, member = tmp_path / "archive", CORPORA["wmt14"].parts("valid")[0]
    german, english = member.names["de"], member.names["en"]
    for content, message in [
        (pack(suffix, {german: b"a\n"}), f"no member {english}"),
        (pack(suffix, {german: b"a\nb\n", english: b"a\n"}), f"{english} ends early"),
        (pack(suffix, {german: b"a\n"})[:60], "damaged"),
    ]:
        archive.write_bytes(content)
        with pytest.raises(RenewNATError, match=message):
            list(member_pairs(archive, member, ["de", "en"]))


def test_truecasing_changes_only_sentence_starts_and_is_undone(tmp_path):
    training = ["The dog saw the cat .", "Anna met Anna . The end"]
    write_lines(tmp_path / "truecase.en.txt", usual_forms(line.split() for line in training))
    words = words_for("en", CORPORA["wmt16"].moses, tmp_path)
    line = 'The well-known Dog ran. "The cat didn\'t." Anna left.'
    tokens = words.recase(words.tokenize(line))
    assert [token for token in tokens if token[0].isupper()] == ["Dog", "Anna"]
    assert words.detokenize(tokens).replace('".', '."') == line


def test_romanian_diacritics_go_or_stay_by_a_setting():
    moses = CORPORA["wmt16"].moses
    stripping, keeping = words_for("ro", moses), words_for("ro", moses.but(strip_diacritics=False))
    assert (stripping.comparable("Şi țară"), stripping.lost()) == ("Si tara", "Romanian diacritics")
    assert (keeping.tokenize("Şi țară"), keeping.lost()) == (["Și", "țară"], "")
    assert words_for("en", moses).comparable("château") == "château"


@needs_data
def test_the_iwslt14_recipe_reproduces_the_published_test_set(tmp_path):
    corpus, published = CORPORA["iwslt14"], DATA / "iwslt14"
    files = {f"de-en/{file.name}": file.read_bytes() for file in (published / "de-en").iterdir()}
    (tmp_path / "archive").write_bytes(pack(".tgz", files))
    parts = (
        member_pairs(tmp_path / "archive", part, ["de", "en"]) for part in corpus.parts("test")
    )
    sides = zip(*(pair for part in parts for pair in part), strict=True)
    shutil.copyfile(published / "bpe/code", tmp_path / "bpe.codes")
    for language, lines, known in zip(["de", "en"], sides, [16, 15], strict=True):
        words = words_for(language, corpus.moses)
        expected = [line.split() for line in read_lines(published / f"tokenized/test.{language}")]
        ours = [words.recase(words.tokenize(line)) for line in lines]
        assert sum(one != other for one, other in zip(ours, expected, strict=True)) == known
        segmented = [line.split() for line in read_lines(published / f"bpe/test.{language}")]
        assert list(map(SubwordNmt(tmp_path).split, expected)) == segmented


@needs_data
@pytest.mark.parametrize(("sgml", "plain"), [("src.de", "deu"), ("ref.en", "eng")])
def test_the_sgml_reader_reproduces_newstest2014(sgml, plain):
    ours = sgml_segments(read_lines(DATA / f"wmt14/newstest2014-deen-{sgml}.sgm"))
    expected = [line.split() for line in read_lines(DATA / f"wmt14/newstest2014.{plain}")]
    assert [line.split() for line in ours] == expected
    assert len(expected) == 3003


def test_a_moses_corpus_with_given_distilled_text_runs_to_its_table(
    tmp_path, server, fairseq_python
):
    write_lines(tmp_path / "my text.en", ["the do@@ g runs ."] * 20)
    write_lines(tmp_path / "my text.ro", ["der Hund rennt ."] * 20)
    overlay = {
        "directions": ["wmt16.en-ro"],
        "corpora": {"wmt16": serve(server, "wmt16") | {"preset": "tiny"}},
        "distilled": {
            "wmt16.en-ro": {"source": "my text.en", "target": "my text.ro", "tokenized": True}
        },
        "presets": {"tiny": {"nat": {"training": {"updates": 30, "warmup": 5, "average_best": 1}}}},
    }
    workflow = Workflow(tmp_path)
    model = "results/miniature/models/wmt16.en-ro.glat.N3.seed1"
    result = workflow.run("table4", model, overlay=json.dumps(overlay))
    assert result.returncode == 0, result.stdout
    assert not list(tmp_path.glob("work/runs/*teacher*"))
    assert "Romanian diacritics removed" in (workflow.results / "tables/table4.md").read_text()
    assert set(pd.read_csv(workflow.results / "tables/table4.csv")["status"]) == {"measured"}
    with pytest.warns(UserWarning, match="writes no Romanian diacritics"):
        translator = Translator.load(tmp_path / model)
    assert translator.translate(["The dog runs."]) == ["Der Hund rennt."]
