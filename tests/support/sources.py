"""Files of sentence pairs in each format, and reading them."""

import csv
import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from renewnat.config.source import Source
from renewnat.errors import RenewNATError
from renewnat.stages.data.sources import read_pairs

PAIRS = [
    ("Schöne Grüße, Welt!", "Greetings; world!"),
    ('"Er ging.', 'He "left".'),
    ('"Hallo."', '"Hello." & <more>'),
    ("NA", "null"),
    ("007", "1.50"),
]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def parquet(records):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), stream)
    return stream.getvalue()


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stream)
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
        case "xlsx":
            return [workbook(pairs=[names, *pairs])]
    return [tmx(*({name: escape(text) for name, text in r.items()} for r in records))]


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def read(kind, *files, suffix="", languages=("de", "en"), **settings):
    names = [f"part {n}.{kind}{suffix}" for n in range(1, len(files) + 1)]
    with TemporaryDirectory("my corpus") as folder:
        paths = [Path(folder, f"copy {n}{suffix}") for n in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(encoded(content))
        pairs = read_pairs(Source(files=names, **settings), paths, languages)
        return [(pair.first, pair.second) for pair in pairs]


def refusal(*arguments, **settings):
    with pytest.raises(RenewNATError) as raised:
        read(*arguments, **settings)
    message = str(raised.value)
    assert message.startswith("part ") and "\n" not in message
    return message
