"""What is taken as sentences looks like sentences."""

import pytest
from sources import contents, read, refusal

from renewnat.errors import RenewNATError
from renewnat.stages.data.sources.sentences import BLOCK, check_sentences

GERMAN = ["Guten Tag.", "Der Hund rennt schnell.", "Wir gehen heute nach Hause."]
ENGLISH = ["Good day.", "The dog runs fast.", "We are going home today."]
NAMED = ["tsv", "csv", "jsonl", "parquet", "tmx", "xlsx"]


@pytest.mark.parametrize("kind", NAMED)
@pytest.mark.parametrize(
    ("names", "language", "row"),
    [
        (("ID", "en", "Indonesian"), "id", ("1", "Good day.", "Selamat siang.")),
        (("No", "en", "Norsk"), "no", ("doc-7/a", "Good day.", "God dag.")),
    ],
)
def test_row_numbers_are_no_language(kind, names, language, row):
    files, languages = contents(kind, [row], names), ("en", language)
    assert f"column {names[0]!r}, read as {language}" in refusal(kind, *files, languages=languages)
    assert read(kind, *files, languages=languages, columns={language: names[2]}) == [row[1:]]


@pytest.mark.parametrize("kind", NAMED)
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    ("names", "fillers"),
    [
        (("src", "tgt", "src_text", "tgt_text"), ("de", "en")),
        (("src", "tgt", "a", "b"), ("deu_Latn", "eng_Latn")),
        (("source", "target", "a", "b"), ("German", "English")),
        (("source", "text", "target"), ("wiki",)),
        (("source", "text", "target"), ("news/2020.html",)),
        (("de", "en", "a", "b"), ("https://example.org/de", "https://example.org/en")),
        (("de", "text", "en"), ("2024-01-02 10:30",)),
    ],
)
def test_a_named_column_of_labels_or_addresses_is_refused(kind, count, names, fillers):
    rows = [(*fillers, *pair) for pair in zip(GERMAN, ENGLISH, strict=True)][:count]
    assert f"column {names[0]!r}, read as de, holds" in refusal(kind, *contents(kind, rows, names))


@pytest.mark.parametrize("columns", [{}, {"de": 1, "en": 2}])
@pytest.mark.parametrize("start", ["https://a.de/{}\thttps://a.com/{}", "0.9{}\t1.{}", "de\ten"])
def test_a_column_chosen_by_position_is_refused_if_it_holds_no_sentences(start, columns):
    rows = (f"{start.format(n, n)}\t{GERMAN[n]}\t{ENGLISH[n]}\n" for n in range(3))
    assert "not sentences" in refusal("tsv", "".join(rows), columns=columns)


def test_a_column_of_attributions_is_refused():
    rows = (f"{GERMAN[n % 3]}\tCC-BY 2.0, by the author of #{n}\n" for n in range(5))
    assert "column 2, read as en, holds one notice" in refusal("tsv", "".join(rows))


@pytest.mark.parametrize("lines", ["1\n2\n3\n", "a.wav\nb.wav\nc.wav\n", '{"text": "Ja."}\n' * 3])
def test_an_aligned_file_that_holds_no_sentences_is_refused(lines):
    assert refusal("text", "\n".join(GERMAN), lines).startswith("part 2.text: it holds")


@pytest.mark.parametrize(
    "pairs",
    [
        [("Hund", "dog"), ("rote Katze", "red cat"), ("Maus", "mouse")],
        [("你好", "Hello, you."), ("我们今天回家", "We are going home today.")] * 3,
        [("guten tag", "Good day."), ("wir sehen uns morgen", "See you.")],
        [(f"3 1 4 {n}", f"{n} 4 1 3") for n in range(9)],
        [(str(n), str(n)) for n in range(2 * BLOCK)] + [(GERMAN[0], ENGLISH[0])] * 200,
    ],
    ids=["glossary", "unspaced", "spoken", "digits", "sorted"],
)
def test_short_and_odd_sentences_are_read(pairs):
    rows = [(*pair, "A note, of no use.") for pair in pairs]
    assert read("csv", *contents("csv", rows, ("source", "target", "note"))) == pairs


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["S-0\tEin Hund", "H-0\t-0.4\tA dog", "Translated 1 sentence."], "fairseq-generate"),
        (["a do@@ g runs .", "a cat ."], "subword pieces"),
        (["\u2581A \u2581do g"], "subword pieces"),
        (["-0.4", "", "-1.2"], "numbers"),
        (["news", "news", "blog", "news"], "labels"),
    ],
)
def test_one_text_is_checked_as_it_passes(lines, cause):
    with pytest.raises(RenewNATError, match=f"^my text: it holds .*{cause}"):
        list(check_sentences(lines, "my text"))
    assert list(check_sentences([*lines, *ENGLISH * 2], "my text")) == [*lines, *ENGLISH * 2]


def test_a_trusted_source_is_read_whatever_it_holds():
    assert "`trusted: true`" in refusal("tsv", "de\ten\n1\tOne.\n2\tTwo.\n")
    assert read("tsv", "de\ten\n1\tOne.\n2\tTwo.\n", trusted=True) == [("1", "One."), ("2", "Two.")]
    assert read("text", "1\n2\n", "1\tOne.\n2\tTwo.\n", trusted=True)[1] == ("2", "2 Two.")
