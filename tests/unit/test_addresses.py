"""No secret of an address is in a config's settings, an id or a message."""

import json
import traceback
from pathlib import Path

import pytest
from helpers import config_with, study_with

from renewnat.config.addresses import public
from renewnat.errors import RenewNATError
from renewnat.stages.data.download import ADDRESSES, fetch
from renewnat.stages.data.preview import preview

SECRET = "open" + "sesame"  # a traceback quotes the lines of this file
OWN = "{directions: [own.de-en], corpora: {own: {languages: [de, en], %s}}}"


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://name:secret@example.org/a.tsv", "https://example.org/a.tsv"),
        ("https://token@example.org:8443/a.tsv", "https://example.org:8443/a.tsv"),
        ("https://me@mail.org:p@ss/w#rd?@example.org/a.tsv", "https://example.org/a.tsv"),
        ("https://name:p/w d@example.org/a.tsv", "https://example.org/a.tsv"),
        ("https://name:secret@example.org/a@2.tsv", "https://example.org/a@2.tsv"),
        ("ftp://name:secret@example.org/a.tsv", "ftp://example.org/a.tsv"),
        ("https://example.org/a.tsv?dl=1&access_token=x", "https://example.org/a.tsv?dl=1"),
        ("https://example.org/a?X-Amz-Date=1&X-Amz-Signature=x", "https://example.org/a"),
        ("https://example.org/a?sv=1&sig=x&f=de-en.zip", "https://example.org/a?f=de-en.zip"),
        ("https://example.org/a?t=0123456789abcdef", "https://example.org/a?t=***9f9f5111"),
        ("https://example.org:80/@name/a@2.tsv", "https://example.org:80/@name/a@2.tsv"),
        ("http://[::1]:80/@name/a.tsv", "http://[::1]:80/@name/a.tsv"),
    ],
)
def test_an_address_loses_its_secrets_and_nothing_else(address, shown):
    assert public(address) == public(shown) == shown


@pytest.mark.parametrize("address", ["https://name:%s@host/a.txt", "https://host/a.txt?token=%s"])
@pytest.mark.parametrize(
    "setting", ["test: '%s'", "more_tests: {more: '%s'}", "monolingual: {de: '%s'}", "valid: '%s'"]
)
def test_a_study_holds_no_secret_and_another_one_trains_nothing_anew(address, setting):
    one, other = (
        study_with(OWN % f"train: 'https://host/b.tsv', {setting % (address % secret)}")
        for secret in (SECRET, "another")
    )
    assert SECRET not in one.manifest().model_dump_json() + repr(one.config) + repr(one.downloads)
    assert one.manifest() == other.manifest()
    assert one.config.addresses == {"https://host/a.txt": address % SECRET}


@pytest.mark.parametrize(
    "setting",
    [
        "train: 'https://a:%s@host/a.doc'",
        "train: {files: 'https://a:%s@host/a.tsv', x: [}",
        "languages2: 'https://a:%s@host'",
        "subwords: 'https://a:%s@host'",
    ],
)
def test_a_bad_config_does_not_quote_it(setting):
    with pytest.raises(RenewNATError) as error:
        config_with(OWN % (setting % SECRET))
    assert SECRET not in str(error.value)


@pytest.mark.parametrize("form", ["http://name:%s@{}/a.tsv", "http://{}/a.tsv?token=%s"])
def test_only_the_download_gets_it(server, tmp_path, monkeypatch, capfd, form):
    server.files["a.tsv"], server.password = b"Ein Hund rennt.\tA dog runs.\n", SECRET
    address = form.format(server.url.removeprefix("http://")) % SECRET
    config = config_with(OWN % f"train: '{address}'")
    call = (
        config.corpora["own"].downloads()[0],
        [Path("own/a.tsv")],
        [],
        tmp_path / "a",
        tmp_path / "r",
    )
    monkeypatch.setenv(ADDRESSES, "{}")
    with pytest.raises(RenewNATError, match="401: check any password or token"):
        fetch(*call)
    monkeypatch.setenv(ADDRESSES, json.dumps(config.addresses))
    fetch(*call)
    preview([address], ("de", "en"), None, [], "utf-8", None, False, "raw")

    server.files.clear()
    with pytest.raises(RenewNATError, match="404") as error:
        preview([address], ("de", "en"), None, [], "utf-8", None, False, "raw")
    printed = "".join([*capfd.readouterr(), *traceback.format_exception(error.value)])
    assert "A dog runs." in printed and SECRET not in printed + (tmp_path / "r").read_text()


@pytest.mark.parametrize("name", ["key", "code", "keyword", "author", "passage", "session"])
def test_a_parameter_that_may_name_the_file_still_tells_files_apart(name):
    one, other = (public(f"https://example.org/p.tsv?{name}={each}") for each in ("news", "talks"))
    assert one != other and public(one) == one


def test_two_files_that_only_a_secret_tells_apart_are_refused():
    files = "['https://example.org/p.tsv?token=news', 'https://example.org/p.tsv?token=talks']"
    with pytest.raises(RenewNATError, match=r"Two addresses are both \S+p\.tsv without"):
        config_with(f"corpora: {{own: {{languages: [de, en], train: {files}}}}}")


@pytest.mark.parametrize(
    "rest", ["#token=abcdefghij", "?t=abcdefghijklmnopqrst", "?key=abcdefghij"]
)
def test_a_secret_is_hidden_in_other_places_too(rest):
    assert "abcdefghij" not in public(f"https://example.org/p.tsv{rest}")
