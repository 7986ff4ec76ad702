"""Tiny pretrained teachers, from folders and from a mock Hub. tiny_teachers.py has the cases."""

import mock_hub
import pytest
from helpers import ROOT
from mock_hub import NEW, OLD

from renewnat.files import read_json, write_json
from renewnat.study.environments import build_environment

CODES = {  # a model, a corpus's language and its side, with the model's code for it
    "nllb ko target": "kor_Hang",
    "nllb ko source": "kor_Hang",
    "nllb fa target": "pes_Arab",
    "nllb fa_AF target": "prs_Arab",
    "nllb lv target": "lvs_Latn",
    "nllb ms target": "zsm_Latn",
    "nllb sw target": "swh_Latn",
    "nllb sq target": "als_Latn",
    "nllb az target": "azj_Latn",
    "nllb az_IR target": "azb_Arab",
    "nllb mn target": "khk_Cyrl",
    "nllb ar target": "arb_Arab",
    "nllb ne target": "npi_Deva",
    "nllb no target": "nob_Latn",
    "nllb tl target": "tgl_Latn",
    "nllb ja target": "jpn_Jpan",
    "nllb zh target": "zho_Hans",
    "nllb cmn target": "zho_Hans",
    "nllb zh_TW target": "zho_Hant",
    "nllb pt_BR target": "por_Latn",
    "m2m100 nb target": "no",
    "m2m100 fil target": "tl",
    "m2m100 deu target": "de",
    "m2m100 zh_TW source": "zh",
    "en-pt pt_BR target": "pob",
    "en-pt pt_br target": "pob",
    "en-pt pt_PT target": "por",
    "en-pt pt target": "por",
    "en-ROMANCE pt_BR target": "pt_br",
    "en-ROMANCE pt target": "pt",
    "en-ROMANCE es_mx target": "es_MX",
    "en-ROMANCE fr_CH target": "fr",
    "en-zh zh target": "cmn_Hans",
    "en-zh zh_TW target": "cmn_Hant",
    "en-zh yue target": "yue",
    "en-zls bg target": "bul",
    "en-zls sr_Latn target": "srp_Latn",
}
HINTS = {  # likewise, with a code that the refusal offers
    "nllb ps target": "pbt_Arab",
    "nllb qu target": "quy_Latn",
    "nllb ff target": "fuv_Latn",
    "nllb sat target": "sat_Beng",
    "nllb ku_Arab target": "ckb_Arab",
    "nllb sr_Latn target": "srp_Cyrl",
    "m2m100 zh_TW target": "zh",
}


@pytest.fixture(scope="module")
def tried(tmp_path_factory, text, fairseq_python):
    folder = tmp_path_factory.mktemp("teachers")
    write_json(folder / "questions.json", [*CODES, *HINTS])
    packages = build_environment(ROOT / "envs/teacher.txt", ROOT / "work/envs")
    script = ROOT / "tests/support/tiny_teachers.py"
    with mock_hub.serving(folder) as environment:
        process = fairseq_python(script, text, folder, PYTHONPATH=str(packages), **environment)
        assert process.wait() == 0
    return read_json(folder / "tried.json")


def downloads(outcome):
    """The names of the files that the Hub sent."""
    sent = [each for each in outcome["requests"] if each.startswith("GET /hub/")]
    return [each.rpartition("/")[2] for each in sent]


def weights(outcome):
    return sorted(name for name in downloads(outcome) if "model" in name)


@pytest.mark.parametrize(
    ("case", "source", "target_prefix"),
    [
        ("marian", "▁A▁dog.</s>", []),
        ("converted", "▁A▁dog.</s>", []),
        ("marian-group", ">>nld<<▁A▁dog.</s>", []),
        ("brazilian", ">>pob<<▁A▁dog.</s>", []),
        ("m2m100", "__en__▁A▁dog.</s>", ["__pt__"]),
        ("nllb", "eng_Latn▁A▁dog.</s>", ["deu_Latn"]),
        ("korean", "eng_Latn▁A▁dog.</s>", ["kor_Hang"]),
        ("nllb-coded", "eng_Latn▁A▁dog.</s>", ["zho_Hant"]),
        ("t5", "▁translate▁English▁to▁Romanian:▁A▁dog.</s>", []),
        ("t5-coded", "▁translate▁English▁to▁Romanian:▁A▁dog.</s>", []),
    ],
)
def test_each_family_is_told_its_languages(tried, case, source, target_prefix):
    assert tried[case]["sources"]["plain"] == source
    assert tried[case]["target_prefix"] == target_prefix
    (text, _), (blank, _), (_, finished) = tried[case]["translations"]
    assert not any(mark in text for mark in target_prefix)
    assert (blank, finished) == ("", False)
    assert tried[case]["requests"] == []


def test_a_language_gets_the_models_most_exact_code(tried):
    assert {question: tried["codes"][question] for question in CODES} == CODES


@pytest.mark.parametrize("question", HINTS)
def test_a_language_in_doubt_is_refused_with_its_code_in_the_hint(tried, question):
    offered, _, way_on = tried["codes"][question].partition(", but has ")[2].partition(". ")
    assert HINTS[question] in offered
    assert f"set codes: {{{question.split()[1]}: ...}}" in way_on


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("marian-backwards", "cannot teach generated.de-en: it has no language de, but has en."),
        ("group-outsider", "it has no language fr, but has deu, nld, pob, por."),
        ("group-backwards", "it has no language nl, but has eng."),
        ("nllb-unknown", "If one of them is meant, set codes: {ps: ...}."),
        ("t5-backwards", "it has no language de, but has en."),
        ("untokenized", "Save its tokenizer into the folder."),
        ("two-vocabularies", "it has a vocabulary for each language"),
        ("fairseq", "give the result under `distilled`"),
        ("folder-revised", "it is a folder here, which has no revision v1."),
        ("gated", "hub/gated cannot teach generated.en-de: it is gated."),
        ("missing", "the Hub has no such public model"),
        ("no-revision", "it has no such revision."),
        ("hub-fairseq", "it has no config.json."),
        ("offline-uncached", "is out of reach. Run this once where the Hub can be reached"),
    ],
)
def test_what_cannot_teach_is_refused(tried, case, cause):
    assert cause in tried[case]["refusal"]


@pytest.mark.parametrize("case", ["marian", "marian-group", "stored", "nllb", "m2m100"])
def test_a_teacher_gets_punctuation_as_it_learnt_it(tried, case):
    sources = tried[case]["sources"]
    assert sources["typographic"].endswith('▁He▁said▁"it▁doesn\'t▁work"▁-▁twice.</s>')
    assert sources["german"].endswith('▁"A▁dog"▁-▁a▁dog...</s>')


def test_a_teacher_keeps_the_marks_that_it_learnt(tried):
    assert tried["t5"]["sources"]["typographic"].endswith("▁“it▁doesn't▁work”▁-▁twice.</s>")
    assert tried["stored"]["spaced"] == "A dog .</s>"


@pytest.mark.parametrize("case", ["marian", "marian-group", "nllb", "m2m100", "t5"])
def test_text_is_not_read_as_a_special_token(tried, case):
    assert tried[case]["ends"] == 1
    assert tried[case]["sources"]["arrows"].endswith("▁>>A▁dog<<</s>")


@pytest.mark.parametrize(
    "case",
    [
        *("converted", "from-marian", "stored"),
        *("hub-formats", "hub-pickled", "hub-sharded", "hub-converted", "hub-commit", "hub-tag"),
        *("offline-commit", "offline-branch"),
    ],
)
def test_a_model_translates_the_same_in_every_format_and_from_every_place(tried, case):
    assert tried[case]["sources"]["html"].startswith("▁A▁<s>dog</s>.")
    assert tried[case]["translations"][0][0]
    assert tried[case]["translations"] == tried["marian"]["translations"]


def test_a_revision_takes_its_own_commits_files_though_main_has_moved_on(tried):
    for case in "hub-commit", "hub-tag":
        assert tried[case]["origin"] == {"hub_commit": OLD}
        assert not any("main" in each or NEW in each for each in tried[case]["requests"])
    assert {"config.json", "vocab.json", "model.safetensors"} <= {*downloads(tried["hub-commit"])}


def test_a_cached_commit_needs_no_hub(tried):
    for case in "hub-commit-again", "offline-commit":
        assert tried[case]["origin"] == {"hub_commit": OLD}
        assert tried[case]["requests"] == []


def test_weights_are_fetched_once_in_one_format_and_only_for_the_right_languages(tried):
    assert weights(tried["hub-pickled"]) == ["pytorch_model.bin"]
    assert weights(tried["hub-formats"]) == ["model.safetensors"]
    assert weights(tried["hub-converted"]) == ["model.bin"]
    shards = weights(tried["hub-sharded"])
    assert len(shards) == len(set(shards)) > 2
    assert "it has no language de" in tried["hub-backwards"]["refusal"]
    assert weights(tried["hub-backwards"]) == []


def test_nothing_is_asked_of_any_service_but_files_and_their_list(tried):
    requests = [each for outcome in tried.values() for each in outcome.get("requests", [])]
    assert requests
    for request in requests:
        method, path = request.split()
        assert method in ("GET", "HEAD")
        assert mock_hub.FILE.fullmatch(path) or mock_hub.LISTING.fullmatch(path)
