import hashlib
import re
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest
from helpers import DEMO
from hypothesis import given
from hypothesis import strategies as st

from renewnat.config.corpus import Download, Subwords
from renewnat.data.clean import clean
from renewnat.data.download import fetch
from renewnat.data.generate import Grammar, distinct_pairs, generate
from renewnat.data.subwords import learn, segment
from renewnat.errors import RenewNATError
from renewnat.files import read_lines, write_lines
from renewnat.text.segmenter import Segmenter
from renewnat.text.vocabulary import FIRST_WORD, SPECIALS, UNK, Vocabulary

CONTENT = b"Ein Hund.\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/train.de").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_a_file_that_the_mirror_lacks_is_downloaded(tmp_path, server):
    fetch(Download(url=f"{server}/train.de", sha256=SHA256), "c", [tmp_path], tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == CONTENT


def test_the_mirror_comes_first_and_is_checked_too(tmp_path, server):
    file = Download(url=f"{server}/gone.de", sha256=SHA256)
    write_lines(tmp_path / "c/gone.de", ["Ein Hund."])
    fetch(file, "c", [tmp_path], tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == CONTENT
    write_lines(tmp_path / "c/gone.de", ["Eine Katze."])
    with pytest.raises(RenewNATError, match=r"c/gone\.de has the sha256"):
        fetch(file, "c", [tmp_path], tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "sha256", "cause"), [("train.de", "0" * 64, "sha256"), ("gone.de", SHA256, "404")]
)
def test_a_failed_download_names_its_cause_and_leaves_no_file(
    tmp_path, server, name, sha256, cause
):
    with pytest.raises(RenewNATError, match=cause):
        fetch(Download(url=f"{server}/{name}", sha256=sha256), "c", [], tmp_path / "new/out")
    assert not list((tmp_path / "new").iterdir())


def test_cleaning_drops_whole_pairs_and_only_from_training(tmp_path):
    files = [tmp_path / "de", tmp_path / "en"]
    write_lines(files[0], ["a\tb\xa0c", " ", "scho\u0308n\rja"])
    write_lines(files[1], ["one", "two", "three"])
    clean(["de", "en"], files, files, files, tmp_path)
    assert list(read_lines(tmp_path / "train.de")) == ["a b c", "schön ja"]
    assert list(read_lines(tmp_path / "train.en")) == ["one", "three"]
    assert list(read_lines(tmp_path / "test.de")) == ["a b c", "", "schön ja"]


def test_segmenting_drops_long_pairs_and_keeps_the_rest_aligned(tmp_path, text, subwords):
    segment(text, subwords, ["de", "en"], 15, tmp_path)
    segmenter = Segmenter(subwords)
    raw = zip(read_lines(text / "train.de"), read_lines(text / "train.en"), strict=True)
    short = [pair for pair in raw if all(len(segmenter.split(side)) <= 15 for side in pair)]
    kept = zip(read_lines(tmp_path / "train.de"), read_lines(tmp_path / "train.en"), strict=True)
    assert 0 < len(short) < 500
    assert [tuple(segmenter.join(side.split()) for side in pair) for pair in kept] == short


def test_a_vocabulary_too_large_for_the_corpus_is_explained(tmp_path, text):
    with pytest.raises(RenewNATError, match=r"subwords\.size 50000 .* <= \d+"):
        learn(text, ["de", "en"], Subwords(kind="sentencepiece", size=50_000), tmp_path)


@given(st.lists(st.sampled_from([*SPECIALS, "@@", "Hund", "雪", "🙂", "<0x0A>"]), min_size=1))
def test_text_that_looks_like_a_symbol_is_text(subwords, words):
    segmenter, line = Segmenter(subwords), " ".join(words)
    assert min(segmenter.encode(line)) >= FIRST_WORD
    assert segmenter.decode(segmenter.encode(line)) == line


def test_a_piece_that_spells_a_special_symbol_is_not_that_symbol():
    assert Vocabulary(["a"]).ids(["a", "[MASK]", "<pad>"]) == [FIRST_WORD, UNK, UNK]


def test_a_predicted_line_feed_does_not_break_the_line(subwords):
    assert Segmenter(subwords).join(["a", "<0x0A>", "b"]) == "a b"


def test_the_generator_is_seeded():
    first, again, other = (list(islice(distinct_pairs(seed), 50)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("language", ["de", "en"])
def test_no_generated_sentence_is_in_two_splits(tmp_path, language):
    generator = DEMO.config.corpora["generated"].generator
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
