"""`renewnat translate` reads a sentence a line, and no document."""

from pathlib import Path

import pytest

from renewnat.errors import RenewNATError
from renewnat.runtime.console import arriving
from renewnat.runtime.documents import unless_document


@pytest.mark.parametrize("name", ["a.po", "a.SRT", "a.vtt.gz", "a.html", "a.md", "a.json"])
def test_a_document_is_refused_by_its_name(name):
    with pytest.raises(RenewNATError, match=f"{name}: .*a sentence a line.*--trusted"):
        next(unless_document(["Ein Hund rennt."], Path(name)))


@pytest.mark.parametrize(
    "text",
    [
        '# Ein Kommentar\nmsgid "Ein Hund"\nmsgstr ""',
        "1\n00:00:01,000 --> 00:00:02,500\nEin Hund rennt.",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nEin Hund rennt.",
        "WEBVTT - Hunde\n\n00:01.000 --> 00:02.000 align:start line:90%\nEin Hund rennt.",
        "\\documentclass{article} % Hunde\n\\begin{document}\nEin Hund rennt.",
        '[{"text": "Ein Hund rennt."}]',
        "<!DOCTYPE html>\n<p>Ein Hund rennt.</p>",
        "# Hunde\n\n```sh\nls\n```",
        '{"text": "Ein Hund rennt."}',
        '{\n  "title": "Ein Hund",\n  "text": "Er rennt."\n}',
    ],
)
def test_a_piped_document_is_refused_by_its_content_before_any_line_is_translated(
    text, monkeypatch
):
    monkeypatch.setattr("renewnat.runtime.console.PATIENCE", 60)
    with pytest.raises(RenewNATError, match=r"Standard input: line \d is that of"):
        next(arriving(unless_document(text.split("\n"), None), 32))


@pytest.mark.parametrize("name", ["news.de", "test.ts", "a.txt.gz", "input"])
def test_sentences_with_tags_and_placeholders_are_no_document(name):
    lines = ["<b>Ein Hund</b> rennt.", "{name} kommt.", "# 1 ist da.", '"Ja": das sagte er.', "1"]
    assert list(unless_document(lines, Path(name))) == lines


@pytest.mark.parametrize(
    "line",
    [
        "WEBVTT ist ein Format für Untertitel.",
        "WEBVTT",
        "00:00:01,000 --> 00:00:02,500 ist eine Zeitangabe.",
        "[Script Info] steht am Anfang.",
        'msgid "Hund" ist der Schlüssel.',
        "<html> ist das äußerste Element.",
        "\\documentclass{article} wählt die Klasse.",
        '{"a": 1} ist ein Objekt.',
        "%PDF-1.7 steht in der ersten Zeile.",
    ],
)
def test_a_sentence_about_a_format_is_no_document(line):
    assert list(unless_document([line], None)) == [line]
