"""Where the pairs are in a file, and what its quotes mean."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import PAIRS, contents, parquet, read, refusal, table, tmx

from renewnat.errors import RenewNATError
from renewnat.stages.data.sources.quotes import BLOCK
from renewnat.text.words import normalize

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
def test_each_table_layout_gives_its_pairs(kind, content, pairs):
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
        ("csv", "id,fr,en\n1,Oui.,Yes.\n", "line 1: 'id', 'fr', 'en' look like column names"),
        ("csv", "Pairs;\nGerman;English\nJa.;Yes.\n", "line 2: 'German', 'English' look like"),
        ("csv", table(NUMBERED, delimiter=";", quoting=csv.QUOTE_ALL), "as de, holds numbers"),
        ("tsv", "Ja.\tdeu\tYes.\nNein.\tdeu\tNo.\nSo.\tdeu\tSo.\n", "2, read as en, holds"),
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
def test_an_unclear_table_layout_is_refused(kind, content, message):
    assert message in refusal(kind, content)


@pytest.mark.parametrize(
    "names",
    [("English", "German"), ("Englisch", "Deutsch"), ("English (US)", "de"), ("French", "English")],
)
def test_a_header_that_names_the_languages_in_other_words_is_refused(names):
    message = refusal("tsv", *contents("tsv", [("Yes.", "Ja.")], names))
    assert f"line 1: {names[0]!r}, {names[1]!r} look like column names" in message


def test_columns_can_be_chosen_by_number():
    columns = {"de": 2, "en": 3}
    for rows in (NUMBERED, WIDE):
        assert read("tsv", table(rows, delimiter="\t"), columns=columns) == PAIRS
    assert read("csv", "1,Hund,dog\n", columns=columns) == [("Hund", "dog")]
    assert read("csv", "de,en,Ja,Yes\n", columns={"de": 3, "en": 4}) == [("Ja", "Yes")]
    assert "(column 3)" in refusal("csv", "Ja.,Yes.\n", columns=columns)
    assert "`columns` names 'fr'" in refusal("csv", "Ja.,Yes.\n", columns={"fr": 1})


def test_pairs_above_a_header_are_not_dropped_as_a_title():
    assert "line 2: a header, below" in refusal("tsv", "Ja.\tYes.\nde\ten\nNein.\tNo.\n")


NO = ("Nein.", "No.")


@pytest.mark.parametrize(
    "content",
    [
        'de\ten\n"Ja, gut."\t"Yes, fine."\nNein.\tNo.\n',
        'Nein.\tNo.\r\n"Komm her, Tom."\tCome here.\r\n',
        'Ja, gut.\t"Yes; fine."\r\nNein.\tNo.\r\n',
        '"Ja."\t"Yes."\n',
        "Nein.\tNo.\n" * BLOCK + '"Ja, gut."\tYes.',
        '"Ja, gut."\tYes.\n' * BLOCK + "Nein, nie.\tNo.",
    ],
    ids=["both sides", "one side", "semicolon", "one row", "late", "belied late"],
)
def test_quotes_that_a_spreadsheet_may_have_written_are_removed_unless_they_are_text(content):
    bare = content.replace('"', "")
    for quotes, meant in ((None, bare), ("wrapping", bare), ("text", content)):
        rows = [tuple(row.split("\t")) for row in meant.splitlines() if row != "de\ten"]
        assert read("tsv", content, quotes=quotes) == rows


@pytest.mark.parametrize(
    "pairs",
    [
        [("Ja, gut.", "Yes."), NO, ("Komm her, Tom.", "Come here.")],
        [("Ja, gut.", "Yes, fine."), NO, ('Sag "ja".', "Say yes.")],
        [NO, *((f"Ja, {n} Mal.", f"Yes, {n} times.") for n in range(4))],
    ],
    ids=["one side", "doubled quotes", "many"],
)
def test_a_tsv_file_as_excel_saves_it_is_read(pairs):
    def saved(cell):
        return table([[cell]]).strip()  # Excel quotes a comma even between tabs

    content = "".join("\t".join(map(saved, pair)) + "\r\n" for pair in pairs)
    assert read("tsv", content) == pairs


@pytest.mark.parametrize(
    "other", [("Nein, nie.", "No."), ('Sag "nein".', "Say no."), ('"Nein."', "No."), ('"So', "So")]
)
def test_quotes_stay_where_no_spreadsheet_wrote_the_file(other):
    pairs = [('"Ja, gut."', '"Yes, fine."'), other]
    assert read("tsv", *contents("tsv", pairs)) == pairs


def test_quotes_around_all_but_numbers_are_a_wrapping():
    rows = [(1, "Ja.", "Yes."), (2, *NO)]
    content = table(rows, delimiter="\t", quoting=csv.QUOTE_NONNUMERIC)
    assert read("tsv", content, columns={"de": 2, "en": 3}) == [("Ja.", "Yes."), NO]


def test_a_quote_across_rows_is_refused_unless_quotes_are_plainly_text():
    pairs = [('"Er ging.', "He left."), ('Er kam."', "He came.")]
    assert "line 2: a quote opens here" in refusal("tsv", *contents("tsv", pairs))
    assert read("tsv", *contents("tsv", pairs), quotes="text") == pairs
    pairs.append(('Sag "ja".', "Say yes."))
    assert read("tsv", *contents("tsv", pairs)) == pairs


CELL = st.text('""\',;\\\t\n\r aä.', max_size=8)


@settings(max_examples=500)
@given(
    pairs=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5),
    dialect=st.sampled_from(sorted(csv.list_dialects())),
    quoting=st.sampled_from([{}, {"quoting": csv.QUOTE_ALL}, {"quoting": csv.QUOTE_MINIMAL}]),
    delimiter=st.sampled_from([{}, {"delimiter": ";"}, {"delimiter": "\t"}]),
    kind=st.sampled_from(["csv", "tsv"]),
    header=st.sampled_from([[], [("de", "en")]]),
)
def test_what_csv_writes_comes_back_the_same_or_is_refused(
    pairs, dialect, quoting, delimiter, kind, header
):
    content = table([*header, *pairs], dialect=dialect, **quoting, **delimiter)
    tabs = delimiter.get("delimiter", csv.get_dialect(dialect).delimiter) == "\t"
    try:
        found = read(kind if tabs else "csv", content)
    except RenewNATError:
        return
    expected = [(normalize(first), normalize(second)) for first, second in pairs]
    assert [*filter(all, found)] == [*filter(all, expected)]
