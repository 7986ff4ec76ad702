import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys
import unicodedata
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from renewnat.config.source import Source
from renewnat.data.sources import read_pairs
from renewnat.errors import RenewNATError
from renewnat.text.words import normalize

SHARED = Path(__file__).parents[2] / "shared/data/formats"
PAIRS = [
    ("Schöne Grüße, Welt!", "Greetings; world!"),
    ('"Er ging.', 'He "left".'),
    ('"Hallo."', '"Hello." & <more>'),
    ("NA", "null"),
    ("007", "1.50"),
]
FORMATS = ["text", "tsv", "csv", "jsonl", "parquet", "tmx"]
BY_LINE = ["text", "tsv", "csv", "jsonl"]
COMPRESSORS = {".gz": gzip.compress, ".BZ2": bz2.compress, ".xz": lzma.compress}


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def parquet(records):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), stream)
    return stream.getvalue()


def tmx(*units):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    body = "".join(f"<tu>{''.join(map(variant, unit, unit.values()))}</tu>\n" for unit in units)
    return f"<tmx><header/><body>\n{body}</body></tmx>\n"


def contents(kind, pairs=PAIRS, names=("de", "en")):
    """The files that hold these pairs."""
    records = [dict(zip(names, pair, strict=True)) for pair in pairs]
    match kind:
        case "text":
            return ["".join(f"{line}\n" for line in side) for side in zip(*pairs, strict=True)]
        case "tsv":
            return ["".join("\t".join(row) + "\n" for row in [names, *pairs])]
        case "csv":
            return [table([names, *pairs])]
        case "jsonl":
            return ["".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)]
        case "parquet":
            return [parquet(records)]
    return [tmx(*({name: escape(text) for name, text in r.items()} for r in records))]


def encoded(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my corpus")

    def read(kind, *files, suffix="", **settings):
        names = [f"part {n}.{kind}{suffix}" for n in range(1, len(files) + 1)]
        paths = [folder / f"copy {n}{suffix}" for n in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(encoded(content))
        return list(read_pairs(Source(files=names, **settings), paths, ("de", "en")))

    return read


def refusal(read, *arguments, **settings):
    with pytest.raises(RenewNATError) as raised:
        read(*arguments, **settings)
    message = str(raised.value)
    assert message.startswith("part ") and "\n" not in message
    return message


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        ("a.TSV", "tsv"),
        ("a b.txt.GZ", "tsv"),
        ("what?.csv", "csv"),
        ("https://example.org/a.ndjson.xz?as=b.csv#c", "jsonl"),
        ({"files": "a.parquet"}, "parquet"),
        ({"files": "a.xml", "format": "tmx"}, "tmx"),
        ({"files": ["a.de", "a.txt"]}, "text"),
    ],
)
def test_the_format_goes_by_the_name(written, kind):
    assert Source.checked(written, "it").kind == kind


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("a.xlsx", "set `format`"),
        ("a.gz", "set `format`"),
        ({"files": []}, "one table"),
        ({"files": ["a", "b", "c"]}, "one table"),
        ({"files": "a", "format": "text"}, "two aligned"),
        ({"files": ["a", "b"], "format": "csv"}, "one table"),
        ({"files": ["a", "b"], "columns": {"de": 1}}, "no `columns`"),
        ({"files": "a.csv", "columns": {"de": 0}}, "counts from 1"),
        ({"files": "a.csv", "columns": {"de": 1, "en": 1}}, "different column"),
        ({"files": "a.jsonl", "columns": {"de": 1}}, "not numbers"),
        ({"files": "a.csv", "encoding": "ansi-ish"}, "not a text encoding"),
        ({"files": "a.csv", "encoding": "base64"}, "not a text encoding"),
        ({"file": "a.csv"}, "did you mean 'files'"),
    ],
)
def test_wrong_settings_are_refused(written, message):
    with pytest.raises(RenewNATError, match=message):
        Source.checked(written, "it")


SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank last lines": lambda text: text + "\n \r\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "other spaces": lambda text: text.replace(", Welt", ",\r\u2028\x85\xa0Welt"),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("kind", [*BY_LINE, "tmx"])
def test_files_as_people_save_them(read, kind, form):
    first, *rest = contents(kind)
    assert read(kind, SAVED[form](first), *rest) == PAIRS


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize("kind", FORMATS)
def test_compressed_files_whole_and_damaged(read, kind, suffix):
    files = [COMPRESSORS[suffix](encoded(content)) for content in contents(kind)]
    assert read(kind, *files, suffix=suffix) == PAIRS
    assert "cannot be read" in refusal(read, kind, *(f[:-20] for f in files), suffix=suffix)
    assert "cannot be read" in refusal(read, kind, *contents(kind), suffix=suffix)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("kind", BY_LINE)
def test_other_encodings_are_read_only_if_named(read, kind, encoding):
    files = [text.encode(encoding) for text in contents(kind)]
    assert read(kind, *files, encoding=encoding) == PAIRS
    line = 2 if encoding == "cp1252" and kind.endswith("sv") else 1
    assert f"line {line}: not utf-8 text" in refusal(read, kind, *files)


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("kind", BY_LINE)
def test_lines_that_end_with_cr_alone_are_refused(read, kind, end):
    files = [text.replace("\r\n", "\n").replace("\n", "\r") + end for text in contents(kind)]
    assert "CR alone" in refusal(read, kind, *files)


@pytest.mark.parametrize(
    "names", [(" DE ", "En"), ("de-DE", "en_GB"), ("Source", "Target"), ("src", "tgt")]
)
@pytest.mark.parametrize("kind", FORMATS[1:])
def test_names_of_languages_in_either_order(read, kind, names):
    assert read(kind, *contents(kind, [pair[::-1] for pair in PAIRS], names[::-1])) == PAIRS


@pytest.mark.parametrize("kind", FORMATS[1:])
def test_an_exact_name_wins_and_two_regions_are_ambiguous(read, kind):
    rows = [("Web", "Farbe", "colour", "color")]
    exact = contents(kind, rows, ("source", "de", "en-GB", "en"))
    assert read(kind, *exact) == [("Farbe", "color")]
    regions = contents(kind, rows, ("source", "de", "en-GB", "en-US"))
    assert "several names stand for en" in refusal(read, kind, *regions)
    assert read(kind, *regions, columns={"en": "en-gb"}) == [("Farbe", "colour")]


@pytest.mark.parametrize("names", [("English text", "German"), ("en", "fr"), ("source", "en")])
@pytest.mark.parametrize("kind", FORMATS[1:])
def test_unknown_names_need_columns(read, kind, names):
    files = contents(kind, [pair[::-1] for pair in PAIRS], names)
    message = refusal(read, kind, *files)
    assert f"{names[0]!r}, {names[1]!r}" in message and "`columns`" in message
    assert read(kind, *files, columns={"en": names[0], "de": names[1]}) == PAIRS
    assert "'Deutsch'" in refusal(read, kind, *files, columns={"de": "Deutsch"})


@pytest.mark.parametrize("kind", FORMATS)
def test_empty_missing_and_foreign_files_are_refused(read, kind, tmp_path):
    count = len(contents(kind))
    foreign = contents("csv" if kind == "parquet" else "parquet")[0]
    for content in ("", "\n\n", foreign):
        assert refusal(read, kind, *[content] * count)
    source = Source(files=[f"gone.{kind}"] * count)
    with pytest.raises(RenewNATError, match=f"gone.{kind}: cannot be read .No such file"):
        list(read_pairs(source, [tmp_path / "gone"] * count, ("de", "en")))


ONE = [("Ja, gut.", "Yes.")]
NUMBERED = [(str(n), *pair, "a note") for n, pair in enumerate(PAIRS)]
WIDE = [("", "de", "en", "note"), *NUMBERED]


@pytest.mark.parametrize(
    ("kind", "content", "pairs"),
    [
        ("csv", table(WIDE, delimiter=";"), PAIRS),
        ("csv", table(WIDE, delimiter="\t"), PAIRS),
        ("csv", "\ufeffsep=|\r\n" + table(WIDE, delimiter="|"), PAIRS),
        ("csv", "Pairs, in all, 5\n\n" + table(WIDE, delimiter=";", quoting=csv.QUOTE_ALL), PAIRS),
        ("csv", "My pairs\n" + table(PAIRS[2:]), PAIRS[2:]),
        ("csv", 'My pairs,\n,\nde, en\n\n"Ja,\r\ngut.", Yes.,\n,\nde,en\n', ONE),
        ("csv", '"Ja, gut.";Yes.\n', ONE),
        ("csv", "de,en\nJa.,\n,No.\n", [("Ja.", ""), ("", "No.")]),
        ("csv", f"de,en\n{'a' * 200_000},b\n", [("a" * 200_000, "b")]),
        ("tsv", table(WIDE, delimiter="\t"), PAIRS),
        ("tsv", table(WIDE, delimiter="\t", quoting=csv.QUOTE_ALL), PAIRS),
        ("tsv", table(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL), PAIRS),
        ("tsv", "My pairs\t\nJa, gut.\tYes.\n", ONE),
        ("tsv", "".join("\t".join(row[1:]) + "\n" for row in NUMBERED), PAIRS),
        ("tsv", "My pairs\n\nde\ten\t\n\t\nJa, gut.\tYes.\n", ONE),
        ("tsv", "de\ten\nJa.\n\tNo.\nJa, gut.\tYes.\t\n", [("Ja.", ""), ("", "No."), *ONE]),
        ("jsonl", '{"id": [1], "translation": {"en": "Yes.", "de": "Ja, gut."}}', ONE),
        ("jsonl", '\n{"de": 1.50, "en": 1e3}\n', [("1.50", "1e3")]),
        ("jsonl", '{"de": null, "en": NaN}\n{"en": "a", "source": "b"}', [("", ""), ("", "a")]),
        ("parquet", parquet([{"id": [1], "translation": {"en": "Yes.", "de": "Ja, gut."}}]), ONE),
        (
            "parquet",
            parquet([{"translation": None}, {"translation": {"de": 7, "en": b"a"}}]),
            [("", ""), ("7", "a")],
        ),
        ("tmx", tmx({"de": "Ja,\n\t<hi>g<ph>{1}</ph>u</hi>t.", "en": "<bpt>b</bpt>Yes."}), ONE),
        ("tmx", tmx({"de": "Ja, gut.", "en-US": "Yes.", "en-GB": "Yes."}), ONE),
        ("tmx", tmx({"de": "a", "fr": "b"}, {"EN-US": "c"}), [("a", ""), ("", "c")]),
        ("tmx", contents("tmx")[0].replace("xml:lang", "lang").encode("utf-16"), PAIRS),
        ("tmx", contents("tmx")[0].replace("<tmx>", '<tmx xmlns="urn:tmx">'), PAIRS),
        (
            "tmx",
            b'<?xml version="1.0" encoding="latin1"?>' + contents("tmx")[0].encode("l1"),
            PAIRS,
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_layouts(read, kind, content, pairs):
    assert read(kind, content) == pairs


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("csv", 'de,en\n"a\nb",c\n"d,e\nf,g\n', "line 4: a stray or unclosed quote"),
        ("csv", 'de,en\n"a,b\n"c",d\n', "line 2: a stray or unclosed quote"),
        ("csv", "de,en\na\rb,c\n", "line 2: a CR outside quotes"),
        ("csv", "sep=,\nde,en\nJa, gut.,Yes.\n", "line 3: 2 cells expected, 3 found"),
        ("csv", "de,en\nJa.\n", "line 2: 2 cells expected, 1 found"),
        ("csv", "Ja, gut.;Yes.\n", "sep=;"),
        ("csv", "de,en\n", "no pairs"),
        ("jsonl", "\n", "no pairs"),
        ("csv", "de,en,de\na,b,c\n", "line 1: several names stand for de"),
        ("csv", "id,fr,en\n1,Oui.,Yes.\n", "no name stands for de among 'id', 'fr', 'en'"),
        ("csv", "Pairs;\nGerman;English\nJa.;Yes.\n", "line 2: 'German', 'English' look like"),
        ("csv", table(NUMBERED, delimiter=";", quoting=csv.QUOTE_ALL), "column 1 holds numbers"),
        ("tsv", "Ja.\tdeu\tYes.\nNein.\tdeu\tNo.\nSo.\tdeu\tSo.\n", "column 2 holds numbers or"),
        ("tsv", "de,en\nJa.,Yes.\n", "only one column"),
        ("tsv", 'de\ten\n"a\tb"\tc\n', "line 2: 2 cells expected, 3 found"),
        ("tsv", 'de\ten\n"a\nb"\tc\n', "line 2: 2 cells expected, 1 found"),
        ("tsv", 'de\ten\na\t"b\nc"\n', "line 3: 2 cells expected, 1 found"),
        ("tsv", "de\ten\tnote\na\tb\tc\t\n", "line 2: 3 cells expected, 4 found"),
        ("tsv", "Ja.\tYes.\tCC-BY\nNo.\tCC-BY\n", "line 2: 3 cells expected, 2 found"),
        ("jsonl", '[\n{"de": "a", "en": "b"}\n]', "line 1: a JSON array"),
        ("jsonl", '{"de": "a", "en": "b"}\n{"de": "a', "line 2: not valid JSON"),
        ("jsonl", '{"de": ["a"], "en": "b"}', "line 1: ['a'] is not text"),
        ("jsonl", '{"de": "\\ud83d", "en": "b"}', "is not text"),
        ("parquet", parquet([{"de": ["a"], "en": "b"}]), "['a'] is not text"),
        ("tmx", tmx({"de": "a", "fr-CA": "b"}), "no name stands for en among 'de', 'fr-CA'"),
        ("tmx", tmx({"de": "a & b", "en": "c"}), "line 2"),
        ("tmx", tmx({"de": "a", "en": "b"})[:-9], "not valid XML"),
        ("tmx", '<?xml version="1.0" encoding="nothing"?><tmx/>', "not valid XML"),
        ("tmx", "<xliff/>", "its root is <xliff>"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_is_unclear_is_refused(read, kind, content, message):
    assert message in refusal(read, kind, content)


def test_columns_by_number(read):
    columns = {"de": 2, "en": 3}
    for rows in (NUMBERED, WIDE):
        assert read("tsv", table(rows, delimiter="\t"), columns=columns) == PAIRS
    assert read("csv", "1,Hund,dog\n", columns=columns) == [("Hund", "dog")]
    assert read("csv", "de,en,Ja,Yes\n", columns={"de": 3, "en": 4}) == [("Ja", "Yes")]
    assert "(column 3)" in refusal(read, "csv", "Ja.,Yes.\n", columns=columns)
    assert "`columns` names 'fr'" in refusal(read, "csv", "Ja.,Yes.\n", columns={"fr": 1})


def test_text_files_keep_their_alignment(read):
    pairs = [("a", ""), ("", "b"), ("c", "d")]
    assert read("text", "a\n\n\nc\n\n\n", "\n\nb\nd") == pairs
    message = refusal(read, "text", "a\n", "a\nb\nc\n")
    assert message.startswith("part 2.text, line 2: it has 3 lines, but part 1.text has 1.")


def test_tmx_reads_no_other_file(read, tmp_path):
    (other := tmp_path / "other").write_text("Ja.")
    doctype = f'<!DOCTYPE tmx [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    assert "undefined entity" in refusal(read, "tmx", doctype + tmx({"de": "&other;", "en": "a"}))


def test_pyarrow_is_imported_only_for_parquet():
    code = "import sys, renewnat.data.sources; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


TRICKY = "\"',;\\<&\t\n\r\x0c\x85\u2028 a"
LETTERS = st.characters(exclude_categories=["Cs", "Cc", "Cn", "Cf"])
TEXT = st.text(st.sampled_from(TRICKY) | LETTERS, max_size=12)
# What a format has no way to hold.
FORBIDDEN = {"text": "\n", "tsv": "\n\t", "tmx": "\x0c"}


@pytest.mark.parametrize("kind", FORMATS)
@given(pairs=st.lists(st.tuples(TEXT, TEXT), max_size=30))
def test_no_text_shifts_the_alignment(read, kind, pairs):
    spaces = dict.fromkeys(map(ord, FORBIDDEN.get(kind, "")), " ")
    pairs = [(a.translate(spaces), f"{b.translate(spaces)}{n}") for n, (a, b) in enumerate(pairs)]
    if kind == "tsv":  # doubled quotes can be a CSV writer's
        pairs = [(a + "." * ('""' in a), b) for a, b in pairs]
    pairs += PAIRS
    assert read(kind, *contents(kind, pairs)) == [(normalize(a), normalize(b)) for a, b in pairs]


@pytest.mark.parametrize("kind", FORMATS)
@given(data=st.data())
def test_damage_gives_pairs_or_a_message(read, kind, data):
    first, *rest = map(encoded, contents(kind))
    at = data.draw(st.integers(0, len(first)))
    damaged = first[:at] + data.draw(st.binary(max_size=4)) + first[at + 3 :]
    try:
        assert read(kind, damaged, *rest)
    except RenewNATError as error:
        assert str(error).startswith("part ") and "\n" not in str(error)


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real files in ../shared/data/formats")
@pytest.mark.parametrize(
    ("name", "language", "count", "first"),
    [
        ("ImportTest1L.tmx", "fr", 1, "Texte du segment."),
        ("test-match-stat-en-ca.tmx", "ca", 259, "<b>%{target_username}</b> és ara"),
        ("tatoeba-en-ro.tsv", "ro", 475, "Bună!"),
        ("wmt16-en-ro.jsonl", "ro", 10, "Componenţa Parlamentului"),
    ],
)
def test_real_files(name, language, count, first):
    pairs = list(read_pairs(Source(files=name), [SHARED / name], ("en", language)))
    assert len(pairs) == count and pairs[0][1].startswith(first) and all(en for en, _ in pairs)
