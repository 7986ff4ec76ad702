"""Archives and spreadsheets, and files that unpack to more than any corpus."""

import datetime
import gzip
import io
import lzma
import subprocess
import sys
import tarfile
import zipfile

import pyarrow
import pytest
from sources import PAIRS, contents, encoded, parquet, read, refusal, workbook

from renewnat.errors import RenewNATError
from renewnat.files import ANY_RATIO_BELOW, MAX_CHARACTERS, read_lines
from renewnat.stages.data.sources import spreadsheet

GERMAN, ENGLISH = contents("text")
ROWS = [("de", "en"), *PAIRS]


def packed(kind, members):
    stream = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    elif kind in ("tar.zst", "tzst"):
        return pyarrow.compress(packed("tar", members), "zstd", asbytes=True)
    else:
        with tarfile.open(fileobj=stream, mode="w" if kind == "tar" else "w:gz") as archive:
            for name, content in members.items():
                entry = tarfile.TarInfo(f"./{name}")
                entry.size = len(encoded(content))
                archive.addfile(entry, io.BytesIO(encoded(content)))
    return stream.getvalue()


@pytest.mark.parametrize("kind", ["zip", "tar", "tgz", "tar.gz", "tar.zst", "tzst"])
@pytest.mark.parametrize(
    "members",
    [
        {"README": "OPUS", "B.de-en.en": ENGLISH, "B.de-en.de": GERMAN, "B.de-en.xml": "<a/>"},
        {"a/de.txt": GERMAN, "a/EN_gb.txt": ENGLISH, "__MACOSX/a/._de.txt": "?", "a/fr.txt": "?"},
        {"de/news-src.de": GERMAN, "en/news-ref.en": ENGLISH},
        {"_about.txt": "** Info **", "deu.txt": contents("tsv")[0]},
        {"train.src": GERMAN, "train.tgt": ENGLISH},
        {"readme.txt": "Pairs", "LICENSE.txt": "MIT", "de-en.txt": contents("tsv")[0]},
        *({f"pairs.{kind}": contents(kind)[0]} for kind in ("csv", "tmx", "parquet", "xlsx")),
    ],
    ids=lambda members: [*members][-1],
)
def test_an_archive_gives_its_aligned_files_or_its_table(kind, members):
    assert read(kind, packed(kind, members)) == PAIRS


def test_each_of_two_aligned_files_may_be_an_archive():
    assert read("zip", packed("zip", {"a": GERMAN}), packed("zip", {"b": ENGLISH})) == PAIRS


def test_an_archive_of_several_corpora_needs_columns():
    content = packed("zip", {"a.de": GERMAN, "a.en": ENGLISH, "b.de": "So.", "b.en": "So."})
    assert "several names stand for de among 'a.de'" in refusal("zip", content)
    assert read("zip", content, columns={"de": "a.de", "en": "a.en"}) == PAIRS


@pytest.mark.parametrize("kind", ["zip", "tgz"])
def test_what_is_wrong_with_an_archive_is_named(kind):
    for content, message in [
        (packed(kind, {"a.de": GERMAN, "a.fr": ENGLISH}), "it holds 'a.de', 'a.fr'"),
        (packed(kind, {"a.tsv": "a", "b.tsv": "b"}), "one table expected"),
        (packed(kind, {"a.de": GERMAN, "a.en": "Yes."}), f"{kind}/a.de, line 2: it has 5 lines"),
        (packed(kind, {"a.de": GERMAN, "a.en": ENGLISH})[:99], "cannot be read"),
    ]:
        assert message in refusal(kind, content)


@pytest.mark.parametrize(
    "names", [("train.de", "test.en"), ("train/de.txt", "dev/en.txt"), ("a.1.de", "a.2.en")]
)
def test_members_of_two_texts_are_paired_only_if_both_are_named(names):
    content = packed("zip", dict(zip(names, (GERMAN, ENGLISH), strict=True)))
    assert f"{names[0]!r} and {names[1]!r} differ" in refusal("zip", content)
    assert read("zip", content, columns={"de": names[0], "en": names[1]}) == PAIRS


@pytest.mark.parametrize("kind", ["zip", "tgz", "tar.zst"])
def test_a_truncated_or_false_archive_is_refused_with_its_cause(kind):
    content = packed(kind, {"a.de": GERMAN, "a.en": ENGLISH})
    for size in (0, 30, len(content) // 2, len(content) - 4):
        message = refusal(kind, content[:size])
        assert "cut short" in message or "ended before" in message
    assert "no zip or tar archive" in refusal(kind, "<html>Sign in</html>")


@pytest.mark.parametrize(
    "sheets",
    [
        {"pairs": PAIRS},
        {"pairs": [["My pairs"], [], *([None, *row] for row in ROWS)]},
        {"cover": [["By", "me"]], "pairs": ROWS, "empty": [], "hidden": ROWS},
        {"pairs": [[*row, datetime.date(2024, 1, 2)] for row in ROWS]},
    ],
    ids=["no header", "title", "other sheets", "dates beside"],
)
def test_a_workbook_gives_its_one_table(sheets):
    assert read("xlsx", workbook(**sheets)) == PAIRS


def test_cells_are_read_as_excel_shows_them():
    rows = [*ROWS, ["Ja,_x000D_\ngut.", 7], [True, 1.5], ["Allein."]]
    assert read("xlsx", workbook(a=rows))[5:] == [
        ("Ja, gut.", "7"),
        ("TRUE", "1.5"),
        ("Allein.", ""),
    ]


@pytest.mark.parametrize("cell", [datetime.date(2024, 1, 2), "#NAME?"])
def test_a_cell_whose_text_excel_has_lost_is_refused(cell):
    assert "cell B7 holds" in refusal("xlsx", workbook(a=[*ROWS, ["1. Februar", cell]]))


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (ROWS, ROWS),
        (ROWS, PAIRS),
        (PAIRS, ROWS),
        (ROWS, [(7, "Ja.", "Yes.")]),
        (ROWS, [("Hund", "dog")] * 5),
        ([("de", "en"), ("Katze", "cat")], [("Hund", "dog")]),
    ],
)
def test_pairs_on_several_sheets_are_refused_with_or_without_a_header(train, test):
    assert "'train', 'test'" in refusal("xlsx", workbook(train=train, test=test))


def test_a_workbook_has_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_BYTES", 1000)
    assert "Save it as CSV" in refusal("xlsx", workbook(a=ROWS))


def with_part(book, name, content):
    with zipfile.ZipFile(io.BytesIO(book)) as old:
        return packed("zip", {part: old.read(part) for part in old.namelist()} | {name: content})


LINES = b"Ja.\tYes.\n" * (ANY_RATIO_BELOW // 8)
ENDLESS = {
    "a.tsv.gz": lambda: gzip.compress(LINES) * 100,
    "a.tmx.xz": lambda: lzma.compress(LINES, preset=0) * 100,
    "a.zip": lambda: packed("zip", {"a.tsv": LINES}),
    "a.tgz": lambda: packed("tgz", {"a.tsv": LINES}),
    "a.xlsx": lambda: with_part(workbook(a=ROWS), "xl/sharedStrings.xml", LINES),
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize("name", ENDLESS)
def test_what_unpacks_to_far_too_much_is_refused_in_little_memory(tmp_path, name):
    (tmp_path / name).write_bytes(ENDLESS[name]())
    capped = 'ulimit -d 500000; OMP_NUM_THREADS=1 exec "$0" -c "$@"'
    command = ["bash", "-c", capped, sys.executable, "from renewnat.cli import main; main()"]
    command += ["corpus", str(tmp_path / name), "--source=de", "--target=en"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert not result.stdout and "unpacks to over 200 times its size" in result.stderr


def test_parquet_that_repeats_one_text_to_a_huge_size_is_refused():
    assert "unpacks to over" in refusal(
        "parquet", parquet([{"de": "a " * 10**4, "en": "b"}] * 2000)
    )


def test_a_file_to_translate_or_score_that_unpacks_to_far_too_much_is_refused(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(LINES))
    with pytest.raises(RenewNATError, match="unpacks to over"):
        next(read_lines(tmp_path / "a.gz"))


def test_an_endless_line_is_refused():
    assert "line 2: over 16,777,216" in refusal("tsv", "de\ten\n" + "a" * MAX_CHARACTERS + "a")
