"""Files with a structure of their own, which translating line by line would ruin."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from renewnat.config.source import suffix_of
from renewnat.errors import RenewNATError

SUFFIXES = {
    "a message catalogue": ".po .pot .xlf .xliff .tmx .properties .strings .resx .arb .ftl",
    "subtitles": ".srt .vtt .ass .ssa .sbv .ttml",
    "markup": ".html .htm .xhtml .xml .sgm .sgml .md .markdown .mdx .rst .adoc .tex",
    "structured data": ".json .jsonl .ndjson .yaml .yml .toml .ini .csv .tsv .ipynb .parquet",
    "an office document": ".doc .docx .odt .rtf .pdf .xls .xlsx .pptx .epub",
}
# A whole line that gives such a file away under any name, or in a pipe. A sentence about a
# format may start like one, but it goes on with words.
SIGNS = {
    "a message catalogue": re.compile(r'msg(id|str) ".*"'),
    "subtitles": re.compile(r"\[Script Info\]|[\d:]+[.,]\d{3} --> [\d:]+[.,]\d{3}(\s+\w+:\S+)*"),
    "markup": re.compile(
        r"(?i:<!doctype |<html\b|<\?xml |<seg id).*>|```\w*"
        r"|\\documentclass\b.*\}|\\begin\{document\}"
    ),
    "structured data": re.compile(r'\[?\{\s*"[^"]+"\s*:.*\}[\s\],]*|"[\w.-]+": (".*",|[\[{])'),
    "an office document": re.compile(r"%PDF-\d\.\d|\{\\rtf\d\\.*"),
}
HEAD = 50  # lines in which a sign counts: further on, it is a stray line of a text


class DocumentError(RenewNATError):
    def __init__(self, evidence: str, kind: str) -> None:
        super().__init__(
            f"{evidence} is that of {kind}, but translate reads plain text, a sentence a line. "
            "Take the sentences out first. If that is what it holds, give --trusted."
        )


def unless_document(lines: Iterable[str], file: Path | None) -> Iterator[str]:
    """Passes the lines on as they come. Without a file, they are standard input's."""
    for kind, suffixes in SUFFIXES.items():
        if file and suffix_of(file.name) in suffixes.split():
            raise DocumentError(f"{file}: its name", kind)
    for number, line in enumerate(lines, start=1):
        if number <= HEAD:
            for kind, sign in SIGNS.items():
                if sign.fullmatch(line.strip()):
                    raise DocumentError(f"{file or 'Standard input'}: line {number}", kind)
        yield line
