"""Real corpora, whole and as their publishers ship them, pass the checks of a user's text."""

import pytest
from helpers import DATA, needs_data

from renewnat.config.source import Source
from renewnat.stages.data.reading import read_sources

TED = "iwslt14/de-en/IWSLT14.{}.de-en.{{}}.xml".format


@needs_data
@pytest.mark.parametrize(
    ("name", "languages", "form", "settings", "count"),
    [
        ("multi30k/train.{}.gz", "de en", "raw", {}, 29_000),
        ("multi30k/val.{}.gz", "de en", "raw", {}, 1014),
        ("iwslt14/tokenized/test.{}", "de en", "tokenized", {}, 6750),
        ("iwslt14/bpe/test.{}", "de en", "segmented", {}, 6750),
        (TED("TED.tst2010"), "de en", "raw", {"format": "sgml"}, 1565),
        (TED("TEDX.dev2012"), "de en", "raw", {"format": "sgml"}, 1165),
        ("iwslt15/test-2013-en-vi.tgz", "en vi", "tokenized", {}, 1268),
        ("tatoeba/deu-eng.zip", "de en", "raw", {"columns": {"de": 2, "en": 1}}, 169_197),
        ("wmt14/newstest2014-deen-ref.{}.sgm", "de en", "raw", {"format": "sgml"}, 3003),
        ("wmt16/newsdev2016-enro.{}.gz", "en ro", "raw", {}, 1999),
        ("formats/test-match-stat-en-ca.tmx", "en ca", "raw", {}, 259),
        ("formats/tatoeba-en-ro.tsv", "en ro", "raw", {}, 475),
        ("formats/wmt16-en-ro.jsonl", "en ro", "raw", {}, 10),
    ],
)
def test_published_corpora_are_read(name, languages, form, settings, count):
    languages = tuple(languages.split())
    files = list(dict.fromkeys(str(DATA / name.format(language)) for language in languages))
    source = Source(files=files, **settings)
    assert sum(1 for _ in read_sources([source], languages, {}, form)) == count
