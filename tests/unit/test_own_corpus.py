"""A corpus of the user's own, from its config to its cleaned splits."""

import gzip
import json
from itertools import islice, product

import pytest
from helpers import ROOT, renewnat, study_with
from hypothesis import given
from hypothesis import strategies as st

from renewnat.config.corpus import Split
from renewnat.config.ids import download_id
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_json, write_lines
from renewnat.stages.data.clean import clean
from renewnat.stages.data.download import fetch, offer_addresses
from renewnat.stages.data.own import hold_out
from renewnat.stages.data.subwords import learn, suitable_size
from renewnat.stages.evaluate.metrics import bleu_with, score
from renewnat.text.vocabulary import Vocabulary

PAIRS = [(f"Das ist Satz {n // 2}.", f"This is sentence {n}.") for n in range(200)]
EXAMPLE = ROOT / "configs/own-corpus.yaml"


@pytest.fixture(autouse=True)
def pairs_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "pairs.tsv", map("\t".join, PAIRS))


def own(*overlays, **settings):
    study = study_with(EXAMPLE, json.dumps({"corpora": {"own": settings}}), *overlays)
    return next(iter(study.texts.corpora.items()))


def cleaned(folder, corpus, downloads=()):
    clean(corpus, list(downloads), 1, folder)
    names = "train", "valid", "test"
    return [list(read_aligned(folder / f"{name}.de", folder / f"{name}.en")) for name in names]


def test_the_example_trains_three_models_of_iwslts_size():
    study = study_with(EXAMPLE)
    assert [name.split(".")[2] for name in study.named] == ["teacher", "glat", "glat-renewnat"]
    assert {(run.network.width, run.network.feed_forward) for run in study.runs.values()} == {
        (512, 1024)
    }
    assert own()[1].subwords.kind == "sentencepiece"


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 9)), max_size=90), st.integers(0, 9))
def test_a_split_loses_no_pair_and_keeps_a_sources_translations_together(numbers, seed):
    pairs = [(f"s{a}", f"t{b}") for a, b in [*numbers, *((n, 0) for n in range(30))]]
    split = Split(seed=seed, valid=2, test=50, by=None)
    found = {k: list(v) for k, v in hold_out(pairs.__iter__, 0, ["valid", "test"], split).items()}
    assert sorted(pair for part in found.values() for pair in part) == sorted(pairs)
    sources = {name: {source for source, _ in part} for name, part in found.items()}
    distinct = len({source for source, _ in pairs})
    assert sum(map(len, sources.values())) == distinct
    assert (len(sources["valid"]), len(sources["test"])) == (2, distinct // 10)
    shuffled = hold_out(pairs[::-1].__iter__, 0, ["valid", "test"], split)
    assert sorted(shuffled["test"]) == sorted(found["test"])


def test_the_split_follows_its_seed_and_the_directions_source(tmp_path):
    tests = [cleaned(tmp_path, own(split={"seed": seed})[1])[2] for seed in (1, 1, 2)]
    assert tests[0] == tests[1] != tests[2] and len(tests[0]) == 20
    assert own("directions: [own.en-de]")[1].split.by == "en"
    assert own("directions: [own.en-de, own.de-en]")[0] == own()[0]
    given = {"valid": "pairs.tsv", "test": "pairs.tsv"}
    assert own("directions: [own.en-de]", **given)[0] == own(**given, split={"seed": 2})[0]


def test_sources_are_joined_and_a_given_test_set_is_kept_out_of_training(tmp_path, server):
    server.files["more.jsonl.gz"] = gzip.compress(b"""{"translation": {"de": "Ja.", "en": "Yes."}}
        {"translation": {"de": "Gut.", "en": "Good."}}""")
    write_lines(tmp_path / "valid.tsv", ["Danke.\tThanks."])
    write_lines(tmp_path / "my test.de", ["Ja.", "Nein."])
    write_lines(tmp_path / "my test.en", ["Yes!", "No."])
    train = ["pairs.tsv", f"{server.url}/more.jsonl.gz"]
    _, corpus = own(train=train, valid="valid.tsv", test={"files": ["my test.de", "my test.en"]})
    (file,) = corpus.downloads()
    offer_addresses({file.url: train[1]})
    fetch(file, [], [], tmp_path / download_id(file), tmp_path / "record")
    train, _, test = cleaned(tmp_path, corpus, [tmp_path / download_id(file)])
    assert (train, test) == ([*PAIRS, ("Gut.", "Good.")], [("Ja.", "Yes!"), ("Nein.", "No.")])
    counts = read_json(tmp_path / "counts.json")
    assert (counts["overlap"], counts["left_out"]) == ({"de": 0, "en": 0}, 1)


def test_a_corpus_goes_by_its_content_and_not_by_its_path(tmp_path):
    before = own()[0]
    (tmp_path / "pairs.tsv").rename(tmp_path / "moved.tsv")
    assert own(train="moved.tsv")[0] == before
    write_lines(tmp_path / "moved.tsv", map("\t".join, PAIRS[1:]))
    assert own(train="moved.tsv")[0] != before


def test_dropping_over_a_fifth_stops_unless_the_config_allows_it(tmp_path):
    write_lines(tmp_path / "pairs.tsv", [*map("\t".join, PAIRS), *["Allein.\t"] * 41])
    with pytest.raises(RenewNATError, match=r"drops 20\.4% .*41 dropped: an empty side"):
        cleaned(tmp_path, own()[1])
    assert len(cleaned(tmp_path, own(max_dropped=0.25)[1])[0]) == 160


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train": "none.tsv"}, "corpora.own: cannot read none.tsv"),
        ({"train": "pairs.docx"}, "does not tell its format"),
        ({"languages": ["de", "pt-BR"]}, "write one like de or pt_BR"),
        ({"tokenizers": {"fr": "char"}}, "unknown language 'fr'"),
        ({"train": {"files": ["pairs.tsv", "pairs.tsv"]}}, "looks like a table"),
        ({"split": None}, "split cannot be null"),
        ({"trian": "pairs.tsv"}, "did you mean 'train'"),
    ],
)
def test_a_mistake_in_the_config_is_named(settings, message):
    with pytest.raises(RenewNATError, match=message):
        own(**settings)


def test_renewnat_corpus_prints_the_pairs_and_counts_the_dropped(tmp_path):
    rows = "Mein Korpus\r\nID;English;DE\r\n1;NA;scho\u0308n\r\n\r\n2;;null\r\n3;007;Größe"
    (tmp_path / "a b.csv").write_bytes(rows.encode("utf-16"))
    command = "corpus", "a b.csv", "--source", "de", "--target", "en"
    result = renewnat(*command, "--column", "en=english", "--encoding", "utf-16")
    assert result.stdout.decode() == "schön\tNA\nGröße\t007\n"
    assert result.stderr.decode().splitlines() == ["2 kept", "1 dropped: an empty side"]
    refused = renewnat(*command)
    assert (refused.returncode, refused.stdout) == (1, b"")
    assert refused.stderr.startswith(b"Error: a b.csv, line 1: not utf-8")


def test_renewnat_corpus_counts_each_kind_of_doubtful_pair(tmp_path):
    pairs = [
        "Es kostet 1.500,50 Euro.\tIt costs 1,500.50 euros.",
        "Ich habe 3 <b>Hunde</b>.\tI have three <b>dogs</b>.",
        "Please sign in.\tplease sign in.",
        "Zimmer 12 ist frei.\tRoom 21 is free.",
        "Der Hund schläft.\t<p>The dog is asleep.</p>",
        "Zimmer 12 ist frei.\tRoom 21 is free.",
    ]
    (tmp_path / "pairs.tsv").write_text("\n".join(pairs))
    result = renewnat("corpus", tmp_path / "pairs.tsv", "--source", "de", "--target", "en")
    assert result.stdout.decode().splitlines() == pairs
    assert result.stderr.decode().splitlines() == [
        "6 kept",
        "1 of the kept with the same text on both sides (first on line 3 of the output)",
        "2 of the kept with different numbers on the two sides (first on line 4 of the output)",
        "1 of the kept with an HTML tag on one side only (first on line 5 of the output)",
        "1 of the kept with a duplicate earlier in the corpus (first on line 6 of the output)",
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"t.de": "Ja.\n\nNein.", "t.en": "Yes.\n\nNo."}, "2 kept\n"),
        ({"t.en": "Yes.", "t.de": "Ja."}, "the first file must be the one in de"),
        (
            {"t.tsv": "news\tJa.\tYes.\nblog\tNein.\tNo.\nweb\tSo.\tSo."},
            "column 1, read as de, holds labels",
        ),
    ],
)
def test_blank_lines_are_no_loss_and_a_likely_mix_up_is_refused(tmp_path, files, expected):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    message = renewnat("corpus", *files, "--source", "de", "--target", "en").stderr.decode()
    assert expected in message and message.count("\n") == 1


def test_bleu_and_repetition_find_the_words_of_an_unspaced_language():
    text = own("directions: [own.de-zh_CN]", languages=["de", "zh_CN"])[1].text("de", "zh_CN")
    scores = score(["小狗狗在公园里跑"], ["小狗在公园里跑"], text.bleu_tokenizer)
    assert scores["bleu"] == pytest.approx(100 * (7 / 8 * 6 / 7 * 4 / 6 * 3 / 5) ** 0.25)
    assert scores["repetition"] == 100 / 8 and "tok:zh" in scores["signature"]


def test_a_missing_tokenizer_is_named(monkeypatch):
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_ja_mecab.MeCab", None)
    with pytest.raises(RenewNATError, match=r"ja-mecab.*pip install 'sacrebleu\[ja\]'"):
        bleu_with("ja-mecab")


def test_tokenized_alone_detokenizes_the_pairs_and_keeps_noise_and_stand_ins(tmp_path):
    tokens = [
        (f"Es ist ( noch ) Satz {n} .", f"It &apos;s &quot; line @-@ {n} &quot; .")
        for n in range(200)
    ]
    write_lines(tmp_path / "pairs.tsv", map("\t".join, tokens))
    with pytest.raises(RenewNATError, match=r"Set the corpus's `tokenized: true` \(--form"):
        cleaned(tmp_path / "refused", own()[1])
    study = study_with(ROOT / "configs/own-student.yaml", "corpora: {own: {tokenized: true}}")
    (corpus,) = study.texts.corpora.values()
    pairs = [pair for split in cleaned(tmp_path / "read", corpus) for pair in split]
    assert ("Es ist (noch) Satz 7.", 'It\'s "line-7".') in pairs and len(pairs) == 200
    assert all(run.protects and run.tidies for run in study.runs.values() if run.distilled)


def test_an_automatic_vocabulary_follows_the_number_of_frequent_words():
    def size(words, times):
        spelt = ("".join(letters) for letters in islice(product("abcdefghij", repeat=5), words))
        return suitable_size([word] * times for word in spelt) - 11  # its letters, and the space

    assert [size(5000, 4), size(5000, 5), size(40_000, 5)] == [1000, 5000, 32_000]


def test_an_automatic_vocabulary_fits_a_text_that_yields_few_subwords(tmp_path):
    corpus = own(subwords={"size": "auto"})[1]
    cleaned(tmp_path / "text", corpus)
    learn(corpus, tmp_path / "text", tmp_path / "subwords")
    assert 262 < len(Vocabulary.load(tmp_path / "subwords")) < 1000
