"""The checks of a user's text: its languages, its alignment, and the marks of other tools."""

import gzip
import random
from itertools import islice

import pytest
from helpers import DATA, needs_data
from sources import contents, encoded

from renewnat.config.corpus import Monolingual
from renewnat.config.ids import content_of
from renewnat.config.source import Source
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned
from renewnat.stages.data.alignment import Alignment
from renewnat.stages.data.generate import distinct_pairs
from renewnat.stages.data.reading import BLOCK, read_monolingual, read_sources
from renewnat.stages.data.sources.text import Numbered

PAIRS = list(islice(distinct_pairs(1), 3 * BLOCK))
GERMAN, ENGLISH = map(list, zip(*PAIRS, strict=True))


@pytest.fixture
def read(tmp_path):
    def read(pairs, kind="text", languages=("de", "en"), form="raw", **settings):
        files = []
        for number, content in enumerate(contents(kind, pairs, languages)):
            files.append(str(tmp_path / f"{number}.{kind}"))
            (tmp_path / files[-1]).write_bytes(encoded(content))
        return list(read_sources([Source(files=files, **settings)], languages, {}, form))

    return read


@pytest.fixture
def refusal(read):
    """The message. It names the setting with which the same pairs are read."""

    def refusal(pairs, *arguments, **settings):
        with pytest.raises(RenewNATError, match="`trusted: true`") as raised:
            read(pairs, *arguments, **settings)
        assert len(read(pairs, *arguments, **settings, trusted=True)) == len(pairs)
        return str(raised.value)

    return refusal


def zipped(first, second):
    return list(zip(first, second, strict=False))


def place_in(message, unit="line"):
    return int(message.partition(f"from about {unit} ")[2].split()[0])


@pytest.mark.parametrize(
    ("size", "start", "shift"),
    [(50, 20, 1), (50, 0, 1), (50, 20, -2), (300, 100, 40), (1000, 950, 1), (5000, 1500, 1)],
)
def test_shifted_pairs_are_refused_with_the_line(refusal, size, start, shift):
    english = ENGLISH[:start] + ENGLISH[start + shift :]
    assert place_in(refusal(zipped(GERMAN[:size], english))) == pytest.approx(start + 1, abs=5)


@pytest.mark.parametrize(("kind", "unit"), [("csv", "line"), ("tmx", "unit"), ("parquet", "row")])
def test_the_place_is_the_files_own_and_counts_rows_that_lack_a_side(refusal, kind, unit):
    pairs = [("Ja.", "")] * 100 + PAIRS[:20] + zipped(GERMAN[20:60], ENGLISH[21:])
    assert place_in(refusal(pairs, kind), unit) == pytest.approx(121, abs=5)


def test_a_side_in_another_order_is_refused(refusal):
    assert "stop agreeing" in refusal(zipped(GERMAN[:200], ENGLISH[199::-1]))


def test_a_short_bad_stretch_in_a_large_corpus_is_borne_and_a_long_one_is_not(read, refusal):
    def with_stretch(size):
        return zipped(GERMAN, ENGLISH[:500] + ENGLISH[501 : 501 + size] + ENGLISH[500 + size :])

    assert read(with_stretch(30)) == with_stretch(30)
    assert place_in(refusal(with_stretch(300))) == pytest.approx(501, abs=5)


def test_aligned_pairs_are_read_at_any_size_and_in_any_order(read):
    draw = random.Random(1)
    for size in (1, 2, 5, 19, 20, 21, 40, 50, 200, BLOCK):
        pairs = draw.sample(PAIRS, size)
        assert read(pairs) == pairs
        pairs.sort(key=lambda pair: len(pair[1]))
        assert read(pairs) == pairs


def words_in(*lines):
    return len(" ".join(lines).split())


@needs_data
@pytest.mark.parametrize("sides", [slice(1), slice(1, 2), slice(2)], ids=["de", "en", "both"])
def test_real_pairs_sorted_by_their_number_of_words_are_read(sides):
    news = list(read_aligned(DATA / "wmt14/newstest2014.deu", DATA / "wmt14/newstest2014.eng"))
    draw = random.Random(1)
    for _ in range(300):
        pairs = draw.sample(news, draw.randint(100, 200))
        pairs.sort(key=lambda pair: words_in(*pair[sides]))
        alignment = Alignment()
        alignment.add([Numbered(*pair, number) for number, pair in enumerate(pairs, start=1)])
        assert alignment.lost_from() is None


@needs_data
def test_a_long_shift_in_sorted_pairs_is_refused(refusal):
    pairs = read_aligned(DATA / "multi30k/train.de.gz", DATA / "multi30k/train.en.gz")
    ordered = sorted(islice(pairs, 1500), key=lambda pair: words_in(pair[0]))
    german, english = zip(*ordered, strict=True)
    assert "stop agreeing" in refusal(zipped(german, english[:100] + english[101:]))


def test_a_script_with_a_character_a_word_is_aligned_too(read, refusal):
    chinese = ["的一是不了人我在有他这中大来上个到说们为"[: len(line.split())] for line in ENGLISH]
    chinese = [f"{line[::-1]}。" for line in chinese]
    assert len(read(zipped(GERMAN[:300], chinese), languages=("de", "zh"))) == 300
    assert "stop agreeing" in refusal(zipped(GERMAN[:300], chinese[1:]), languages=("de", "zh"))


TEXTS = {
    "de": ["Guten Tag.", "Der Hund rennt schnell.", "Wir gehen heute nach Hause."],
    "en": ["Good day.", "The dog runs fast.", "We are going home today."],
    "zh": ["你好。", "狗跑得很快。", "我们今天回家。"],
    "gsw": ["Grüezi mitenand.", "De Hund rennt schnäll.", "Mir gönd hüt hei."],
    "nb": ["God dag.", "Hunden løper fort.", "Vi går hjem i dag."],
    "da": ["God dag.", "Hunden løber hurtigt.", "Vi går hjem i dag."],
    "es": ["Buenos días.", "El perro corre muy rápido.", "Hoy nos vamos a casa."],
    "pt": ["Bom dia.", "O cão corre muito depressa.", "Hoje nós vamos para casa."],
    "hr": ["Dobar dan.", "Pas brzo trči.", "Danas idemo kući vlakom."],
    "sr": ["Dobar dan.", "Pas trči brzo.", "Danas idemo kući vozom."],
}


@pytest.mark.parametrize(
    ("written", "languages"),
    [
        ("en de", "de en"),
        ("en de", "deu_Latn eng_Latn"),
        ("zh en", "en_GB zh_CN"),
        ("en gsw", "gsw en"),
        ("pt es", "es pt"),
    ],
)
@pytest.mark.parametrize("kind", ["text", "tsv"])
def test_languages_the_wrong_way_round_are_refused(refusal, written, languages, kind):
    pairs = zipped(*map(TEXTS.get, written.split()))
    assert "looks like" in refusal(pairs, kind, tuple(languages.split()))


@pytest.mark.parametrize(
    ("pairs", "languages", "cause"),
    [
        (zipped(ENGLISH[:30], ENGLISH), ("de", "en"), "both sides hold the same text"),
        (zipped(ENGLISH[:30], ENGLISH), ("xx", "en"), "both sides hold the same text"),
        (zipped(GERMAN[:9], GERMAN[9:]), ("de", "en"), "read as en looks like de"),
        (PAIRS[:50], ("fr", "en"), "read as fr looks like de"),
        (PAIRS[:BLOCK] + zipped(ENGLISH[:BLOCK], GERMAN), ("de", "en"), "read as de looks like en"),
    ],
    ids=["copied", "copied and unknown", "one language", "a third", "halfway"],
)
def test_a_side_in_another_language_is_refused(refusal, pairs, languages, cause):
    assert cause in refusal(pairs, languages=languages)


@pytest.mark.parametrize(
    ("written", "languages"),
    [
        *((pair, pair) for pair in ("de en", "gsw de", "nb da", "es pt", "hr sr", "zh en")),
        ("en de", "question answer"),
        ("en en", "en_US en_GB"),
    ],
)
def test_close_and_unknown_languages_are_read(read, written, languages):
    pairs = zipped(*map(TEXTS.get, written.split()))
    assert read(pairs, languages=tuple(languages.split())) == pairs


def test_a_glossary_is_read(read):
    words = "Hund dog,Hotel hotel,Taxi taxi,Software software,Maus mouse,Radio radio,Haus house"
    pairs = [tuple(entry.split()) for entry in words.split(",")]
    assert read(pairs, "tsv") == pairs


MENU = [
    ("Datei öffnen", "Open file"),
    ("Quelle", "Source"),
    ("Ziel", "Target"),
    ("Deutsch", "German"),
    ("Änderungen speichern", "Save changes"),
    ("Einstellungen zurücksetzen", "Reset the settings"),
    ("Fenster schließen", "Close this window"),
]


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("notes", [(), ("menu",)])
@pytest.mark.parametrize(
    "first", [("Hallo", "Hello"), ("Name", "Name"), ("Zu", "To"), ("404", "404"), *MENU[1:4]]
)
def test_interface_text_without_a_header_is_read_from_its_first_row(
    tmp_path, first, notes, trusted
):
    file = tmp_path / "menu.tsv"
    file.write_text("".join("\t".join(pair + notes) + "\n" for pair in [first, *MENU]), "utf-8")
    source = Source(files=[str(file)], trusted=trusted)
    assert list(read_sources([source], ("de", "en"), {})) == [first, *MENU]


@pytest.mark.parametrize("first", ["Hello\tHallo", "Original\tTranslation"])
def test_interface_text_the_wrong_way_round_is_refused(tmp_path, first):
    file = tmp_path / "menu.tsv"
    file.write_text(first + "".join(f"\n{english}\t{german}" for german, english in MENU), "utf-8")
    with pytest.raises(RenewNATError, match="read as de looks like en"):
        list(read_sources([Source(files=[str(file)])], ("de", "en"), {}))


def tokenized(pairs):
    return [tuple(side.replace(",", " ,").replace(".", " .") for side in pair) for pair in pairs]


BPE = [("Zwei Kar@@ ten , bitte .", "Two tick@@ ets , please .")] * 3 + tokenized(PAIRS[:15])
ESCAPED = [("Sind wir da ?", "We &apos;re there ?")] * 3 + tokenized(PAIRS[:1])


@pytest.mark.parametrize(
    ("pairs", "form", "setting"),
    [
        (BPE, "segmented", "`segmented: {codes: FILE}`"),
        (BPE[:1], "segmented", "`segmented: {codes: FILE}`"),
        (ESCAPED, "tokenized", "`tokenized: true`"),
        (tokenized(PAIRS[:15]), "tokenized", "`tokenized: true`"),
    ],
)
def test_subwords_and_tokens_are_refused_with_the_setting_that_reads_them(
    read, refusal, pairs, form, setting
):
    assert setting in refusal(pairs)
    assert read(pairs, form=form) == pairs


def test_small_subwords_do_not_hide_a_language(read, refusal):
    def segmented(line):
        return " ".join("@@ ".join(word) for word in line.split())

    pairs = [tuple(map(segmented, pair)) for pair in tokenized(PAIRS[:100])]
    assert read(pairs, form="segmented") == pairs
    assert "looks like" in refusal(pairs, languages=("en", "de"), form="segmented")


def test_a_corpus_must_be_in_the_form_that_it_says(refusal):
    assert "`segmented:" in refusal(BPE, form="tokenized")
    assert "not tokenized" in refusal(PAIRS[:30], form="segmented")


def test_a_stray_mark_is_text(read):
    strays = [("@@", "@@"), ("Tipp a@@ b ein.", "Type a@@ b."), ("Eile ...", "Tom &amp; I ...")]
    assert read(PAIRS[:9] + strays) == PAIRS[:9] + strays


@pytest.mark.parametrize(
    ("format_", "around", "line"),
    [
        ("ted", ["<url>http://example.org/1</url>", "<talkid>1</talkid>"], "{}"),
        ("ted", ["<talkid>1</talkid>"], "<title>{}</title>"),
        ("sgml", ['<doc docid="1">', "<p>"], '<seg id="1"> {} </seg>'),
    ],
)
def test_tags_are_refused_with_the_format_that_reads_them(read, refusal, format_, around, line):
    pairs = zipped(around, around) + [tuple(map(line.format, pair)) for pair in PAIRS[:30]]
    assert f"`format: {format_}`" in refusal(pairs)
    assert read(pairs, format=format_) == PAIRS[:30]


def test_aligned_files_with_numbered_lines_are_refused(refusal):
    pairs = [(f"{n}\t{first}", second) for n, (first, second) in enumerate(PAIRS[:9])]
    assert "columns, parted by tabs (line 1" in refusal(pairs)


def starting_with(openings):
    return [
        (opening + german, opening + english)
        for opening, (german, english) in zip(openings, PAIRS, strict=False)
    ]


@pytest.mark.parametrize(
    "openings",
    [
        [f"{step}. " for step in range(1, 8)] * 20,
        [f"{step}) " for step in range(1, 51)] * 3,
        [f"{day}. Mai: " for day in range(1, 32)],
        [f"{day}. {month}: " for month in ("April", "Mai") for day in range(1, 31)],
        [f"{year}: " for year in range(1950, 2025)],
    ],
    ids=["steps", "many steps", "one month", "two months", "years"],
)
def test_lines_that_start_with_a_step_or_a_date_are_read(read, alone, openings):
    pairs = starting_with(openings)
    assert read(pairs) == pairs
    german = [first for first, _ in pairs]
    assert alone("\n".join(german)) == german


@pytest.mark.parametrize(
    "numbers",
    [range(1, 41), range(3000), range(7, 900, 9), random.Random(1).sample(range(5000), 100)],
    ids=["few", "many", "with gaps", "shuffled"],
)
def test_line_numbers_are_refused(refusal, numbers):
    assert "Remove the numbers" in refusal(starting_with(f"{number}. " for number in numbers))


def test_one_sentence_that_starts_like_fairseqs_output_is_read(read, alone):
    pairs = [("T-1000 ist wieder da.", "T-1000 is back.")]
    assert read(pairs) == pairs
    assert alone(pairs[0][0]) == [pairs[0][0]]


def test_quotes_enter_a_corpuss_id_and_trust_does_not():
    def content(**settings):
        return content_of(Source(files="a.tsv", **settings), "key", lambda *_: "hash")

    assert content() == content(trusted=True) == ["tsv", {}, "utf-8", "hash"]
    assert content() != content(quotes="text") != content(quotes="wrapping")


@pytest.fixture
def alone(tmp_path):
    def alone(text, **settings):
        given = Monolingual(file="news.gz", **settings)
        (tmp_path / "copy.gz").write_bytes(gzip.compress(text.encode(given.encoding)))
        return list(read_monolingual(given, tmp_path / "copy.gz", ("de", "en")))

    return alone


def test_monolingual_text_is_read_like_a_side_of_a_corpus(alone):
    assert alone("Schö\xadn,\tja.\r\n\r\nNein.", encoding="cp1252") == ["Schön, ja.", "Nein."]
    with pytest.raises(RenewNATError, match=r"^news\.gz: no sentences"):
        alone("\n")
    with pytest.raises(RenewNATError, match=r"^news\.gz, line 1: not utf-8"):
        alone("\0")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (ENGLISH[:3], "read as de looks like en"),
        (GERMAN[:100] + ENGLISH[:100], "read as de looks like en"),
        ([f"{201 + n}\t{line}" for n, line in enumerate(GERMAN[:9])], "columns"),
        ([f"{201 + n}|{line}" for n, line in enumerate(GERMAN[:9])], "numbered lines"),
        (["\t".join(pair) for pair in PAIRS[:9]], "columns"),
        (["1", "2"], "numbers"),
        ([first for first, _ in BPE], "subwords"),
        ([first for first, _ in tokenized(PAIRS[:9])], "tokenized"),
        (["<talkid>1</talkid>", *GERMAN[:9]], "tags"),
    ],
)
def test_monolingual_text_gets_the_checks_of_pairs(alone, lines, cause):
    with pytest.raises(RenewNATError, match=f"^news.gz: .*{cause}.*`trusted: true`"):
        alone("\n".join(lines))
    assert len(alone("\n".join(lines), trusted=True)) == len(lines)


@needs_data
def test_real_captions_that_are_shifted_are_refused(refusal):
    pairs = read_aligned(DATA / "multi30k/val.de.gz", DATA / "multi30k/val.en.gz")
    german, english = zip(*islice(pairs, 51), strict=True)
    message = refusal(zipped(german, english[:20] + english[21:]))
    assert place_in(message) == pytest.approx(21, abs=5)
