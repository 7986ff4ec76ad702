import bz2
import gzip
import json
import lzma
import subprocess
import sys
import unicodedata
from pathlib import Path

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources import PAIRS, contents, encoded, parquet, read, refusal, tmx

from renewnat.config.source import Source
from renewnat.errors import RenewNATError
from renewnat.stages.data.sources import read_pairs
from renewnat.text.words import normalize

SHARED = Path(__file__).parents[3] / "shared/data/formats"
FORMATS = ["text", "tsv", "csv", "jsonl", "parquet", "tmx"]
WITH_XLSX = [*FORMATS, "xlsx"]
BY_LINE = ["text", "tsv", "csv", "jsonl"]
COMPRESSORS = {
    ".gz": gzip.compress,
    ".BZ2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda content: pyarrow.compress(content, "zstd", asbytes=True),
}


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
        ("a.docx", "set `format`"),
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
def test_every_format_gives_the_same_pairs_however_it_is_saved(kind, form):
    first, *rest = contents(kind)
    assert read(kind, SAVED[form](first), *rest) == PAIRS


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize("kind", FORMATS)
def test_compressed_files_are_read_and_damaged_ones_are_refused(kind, suffix):
    files = [COMPRESSORS[suffix](encoded(content)) for content in contents(kind)]
    assert read(kind, *files, suffix=suffix) == PAIRS
    assert "cannot be read" in refusal(kind, *(f[:-20] for f in files), suffix=suffix)
    assert "cannot be read" in refusal(kind, *contents(kind), suffix=suffix)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("kind", BY_LINE)
def test_other_encodings_are_read_only_if_named(kind, encoding):
    files = [text.encode(encoding) for text in contents(kind)]
    assert read(kind, *files, encoding=encoding) == PAIRS
    line = 2 if encoding == "cp1252" and kind.endswith("sv") else 1
    assert f"line {line}: not utf-8 text" in refusal(kind, *files)


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("kind", BY_LINE)
def test_lines_that_end_with_cr_alone_are_a_tables_rows_or_are_refused(kind, end):
    files = [text.replace("\r\n", "\n").replace("\n", "\r") + end for text in contents(kind)]
    if kind.endswith("sv"):
        assert read(kind, *files) == PAIRS
    else:
        assert "CR alone" in refusal(kind, *files)


@pytest.mark.parametrize(
    "names", [(" DE ", "En"), ("de-DE", "en_GB"), ("Source", "Target"), ("src", "tgt")]
)
@pytest.mark.parametrize("kind", WITH_XLSX[1:])
def test_languages_are_found_by_name_in_either_order(kind, names):
    assert read(kind, *contents(kind, [pair[::-1] for pair in PAIRS], names[::-1])) == PAIRS


@pytest.mark.parametrize("kind", WITH_XLSX[1:])
def test_an_exact_name_wins_and_two_regions_are_ambiguous(kind):
    rows = [("Web", "Farbe", "colour", "color")]
    exact = contents(kind, rows, ("source", "de", "en-GB", "en"))
    assert read(kind, *exact) == [("Farbe", "color")]
    regions = contents(kind, rows, ("source", "de", "en-GB", "en-US"))
    assert "several names stand for en" in refusal(kind, *regions)
    assert read(kind, *regions, columns={"en": "en-gb"}) == [("Farbe", "colour")]


@pytest.mark.parametrize("names", [("English text", "German"), ("en", "fr"), ("source", "en")])
@pytest.mark.parametrize("kind", WITH_XLSX[1:])
def test_unknown_names_need_columns(kind, names):
    files = contents(kind, [pair[::-1] for pair in PAIRS], names)
    message = refusal(kind, *files)
    assert f"{names[0]!r}, {names[1]!r}" in message and "`columns`" in message
    assert read(kind, *files, columns={"en": names[0], "de": names[1]}) == PAIRS
    assert "'Deutsch'" in refusal(kind, *files, columns={"de": "Deutsch"})


@pytest.mark.parametrize("kind", WITH_XLSX)
def test_empty_missing_and_foreign_files_are_refused(kind, tmp_path):
    count = len(contents(kind))
    foreign = contents("csv" if kind == "parquet" else "parquet")[0]
    for content in ("", "\n\n", foreign):
        assert refusal(kind, *[content] * count)
    source = Source(files=[f"gone.{kind}"] * count)
    with pytest.raises(RenewNATError, match=f"gone.{kind}: cannot be read .No such file"):
        list(read_pairs(source, [tmp_path / "gone"] * count, ("de", "en")))


def test_text_files_keep_their_alignment():
    pairs = [("a", ""), ("", "b"), ("c", "d")]
    assert read("text", "a\n\n\nc\n\n\n", "\n\nb\nd") == pairs
    message = refusal("text", "a\n", "a\nb\nc\n")
    assert message.startswith("part 2.text, line 2: it has 3 lines, but part 1.text has 1.")


@pytest.mark.parametrize(
    ("code", "gap"),
    [
        ("<ph>&lt;br/&gt;</ph>", " "),
        ('<ph type="x-tab"/>', " "),
        ('<ph x="1" type="lb">{1}</ph>', " "),
        ("<ph>\t</ph>", " "),
        ("<ph>&amp;nbsp;</ph>", " "),
        ("<ut>{\\line}</ut>", " "),
        ("<ph>&lt;w:tab/&gt;</ph>", " "),
        ("<ph>&lt;text:line-break/&gt;</ph>", " "),
        ("<ept>&lt;/LI&gt;</ept><bpt>&lt;LI&gt;</bpt>", " "),
        ('<bpt type="bold">&lt;b&gt;</bpt>', ""),
        ('<bpt>&lt;span class="no-break tab"&gt;</bpt>', ""),
        ("<bpt>{\\b </bpt>", ""),
        ("<ph>&lt;w:noBreakHyphen/&gt;</ph>", ""),
    ],
)
def test_only_a_code_for_a_break_parts_words_in_tmx(code, gap):
    content = tmx({"de": f"Zeile eins{code}Zeile zwei", "en": "Two lines"})
    assert read("tmx", content) == [(f"Zeile eins{gap}Zeile zwei", "Two lines")]


@pytest.mark.parametrize("encoding", ["Shift_JIS", "EUC-JP", "GB18030", "UTF-16", "UTF-8"])
def test_tmx_follows_its_declaration(encoding):
    content = f"<?xml version='1.0' encoding='{encoding}'?>" + tmx(
        {"ja": "表です。", "en": "A table."}
    )
    assert read("tmx", content.encode(encoding), languages=("ja", "en")) == [
        ("表です。", "A table.")
    ]


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
@pytest.mark.parametrize("key", [{"id": "7"}, {"ID": 7, "en": "checked"}])
def test_a_records_id_is_not_its_indonesian(kind, key):
    record = key | {"translation": {"en": "Good day.", "id": "Selamat siang."}}
    content = json.dumps(record) if kind == "jsonl" else parquet([record])
    assert read(kind, content, languages=("en", "id")) == [("Good day.", "Selamat siang.")]


def test_tmx_reads_no_other_file(tmp_path):
    (other := tmp_path / "other").write_text("Ja.")
    doctype = f'<!DOCTYPE tmx [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    assert "undefined entity" in refusal("tmx", doctype + tmx({"de": "&other;", "en": "a"}))


@pytest.mark.parametrize("library", ["pyarrow", "openpyxl", "py3langid", "backports.zstd"])
def test_a_library_is_imported_only_for_its_format(library):
    code = f"import sys, renewnat.stages.data.own; sys.exit({library!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


TRICKY = "\"',;\\<&\t\n\r\x0c\x85\u2028 a"
LETTERS = st.characters(exclude_categories=["Cs", "Cc", "Cn", "Cf"])
TEXT = st.text(st.sampled_from(TRICKY) | LETTERS, max_size=12)
# What a format has no way to hold.
FORBIDDEN = {"text": "\n", "tsv": "\n\t", "tmx": "\x0c"}


@pytest.mark.parametrize("kind", FORMATS)
@given(pairs=st.lists(st.tuples(TEXT, TEXT), max_size=30))
def test_no_text_shifts_the_alignment(kind, pairs):
    spaces = dict.fromkeys(map(ord, FORBIDDEN.get(kind, "")), " ")
    pairs = [(a.translate(spaces), f"{b.translate(spaces)}{n}") for n, (a, b) in enumerate(pairs)]
    if kind == "tsv":  # doubled quotes can be a CSV writer's
        pairs = [(a + "." * ('""' in a), b) for a, b in pairs]
    pairs += PAIRS
    assert read(kind, *contents(kind, pairs)) == [(normalize(a), normalize(b)) for a, b in pairs]


@pytest.mark.parametrize("kind", WITH_XLSX)
@given(data=st.data())
def test_damage_gives_pairs_or_a_message(kind, data):
    first, *rest = map(encoded, contents(kind))
    at = data.draw(st.integers(0, 9999)) % (
        len(first) + 1
    )  # a workbook's size varies with the time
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
def test_real_corpus_files_give_all_their_pairs(name, language, count, first):
    pairs = list(read_pairs(Source(files=name), [SHARED / name], ("en", language)))
    assert len(pairs) == count and pairs[0][1].startswith(first) and all(p.first for p in pairs)
