"""No secret of an address is in a config's settings, an id or a message."""

import os
import re
import traceback
from pathlib import Path

import pytest
from helpers import config_with, study_with

from renewnat.config.addresses import identity, shown
from renewnat.config.loading import saved
from renewnat.errors import RenewNATError
from renewnat.files import write_lines
from renewnat.stages.data.download import fetch, offer_addresses
from renewnat.stages.data.preview import preview

SECRET = "open" + "sesame"  # a traceback quotes the lines of this file
OWN = "{directions: [own.de-en], corpora: {own: {languages: [de, en], %s}}}"


@pytest.mark.parametrize(
    ("address", "in_ids"),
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
def test_an_address_enters_ids_as_it_always_has(address, in_ids):
    assert identity(address) == identity(in_ids) == in_ids
    assert shown(address) == shown(in_ids)


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://me:2024/Sommer@example.org/q.tsv", "q.tsv"),
        ("https://me:12?a#b@example.org:8443/q.tsv", "q.tsv"),
        ("https://example.org/p.tsv?user=me&pw=hunter2", "p.tsv"),
        ("https://example.org:80/p.tsv?user=me@mail.org&pw=hunter2", "p.tsv"),
        ("https://example.org/s/Xy7kQ/pairs.de-en.tsv.gz", "pairs.de-en.tsv.gz"),
        ("https://example.org:8443/q.tsv?u=me@secret.com/r.tsv", "q.tsv"),
        ("https://example.org/s/Xy7kQ", "file"),
        ("https://example.org/p.tsv;jsessionid=Xy7kQ.node1", "file"),
        ("https://example.org/p.tsv#Xy7kQ", "p.tsv"),
        ("HTTPS://example.org/Xy7kQ/p.tsv", "p.tsv"),
    ],
)
def test_of_a_users_address_only_the_host_and_the_file_name_are_shown(address, name):
    assert re.fullmatch(rf"(?i)https://example\.org/(\*{{3}}\w{{8}}/)?{name}", shown(address))
    assert shown(shown(address)) == shown(address)


def test_a_shipped_address_and_a_credits_link_are_shown_whole():
    config = config_with("credits: {wmt14: 'See https://example.org/terms/of/use.'}")
    assert config.credits["wmt14"] == "See https://example.org/terms/of/use."
    assert not config.addresses and "***" not in config.model_dump_json()


def test_a_saved_config_names_the_same_runs_without_the_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = study_with(OWN % "train: 'https://example.org/s/Xy7kQ/p.tsv?pw=hunter2'")
    study.texts.earlier.remember()
    stored = saved(study.manifest().config)
    assert "Xy7kQ" not in stored and "hunter2" not in stored
    assert study_with(stored).runs.keys() == study.runs.keys()
    # As the release that stored the address whole named it.
    assert study.named["own.de-en.teacher"].direction.corpus_id == "own-cec84499a4"


def test_a_mirror_has_two_files_of_one_name_in_the_folders_of_their_addresses(tmp_path):
    files = ["https://example.org/a/de/train.txt", "https://example.org/a/en/train.txt"]
    config = config_with(OWN % f"train: {{files: {files}}}")
    offer_addresses(config.addresses)
    for language, file in zip(("de", "en"), config.corpora["own"].downloads(), strict=True):
        write_lines(tmp_path / f"own/{language}/train.txt", [language])
        fetch(file, config.mirror_places(file), [tmp_path], tmp_path / "a", tmp_path / "r")
        assert (tmp_path / "a").read_text() == f"{language}\n"


@pytest.mark.parametrize("address", ["https://name:%s@host/a.txt", "https://host/a.txt?token=%s"])
@pytest.mark.parametrize(
    "setting", ["test: '%s'", "more_tests: {more: '%s'}", "monolingual: {de: '%s'}", "valid: '%s'"]
)
def test_a_study_holds_no_secret_and_another_one_trains_nothing_anew(address, setting):
    one, other = (
        study_with(OWN % f"train: 'https://host/b.tsv', {setting % (address % secret)}")
        for secret in (SECRET, "another")
    )
    assert SECRET not in one.manifest().model_dump_json() + repr(one.config) + repr(
        one.texts.downloads
    )
    assert one.manifest() == other.manifest()
    assert one.config.addresses == {"https://host/a.txt": address % SECRET}


@pytest.mark.parametrize(
    "setting",
    [
        "train: 'https://a:%s@host/a.doc'",
        "train: {files: 'https://a:%s@host/a.tsv', x: [}",
        "languages2: 'https://a:%s@host'",
        "subwords: 'https://a:%s@host'",
        "train: [{'https://a:%s@host/a.tsv': x}]",
    ],
)
def test_a_bad_config_does_not_quote_it(setting):
    with pytest.raises(RenewNATError) as error:
        config_with(OWN % (setting % SECRET))
    assert SECRET not in str(error.value)


@pytest.mark.parametrize("form", ["http://name:%s@{}/a.tsv", "http://{}/a.tsv?token=%s"])
def test_only_the_download_gets_it(server, tmp_path, capfd, form):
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
    offer_addresses({})
    with pytest.raises(RenewNATError, match="give the whole address again"):
        fetch(*call)
    offer_addresses({call[0].url: address.replace(SECRET, "expired")})
    with pytest.raises(RenewNATError, match="401: check any password or token"):
        fetch(*call)
    offer_addresses(config.addresses)
    assert SECRET not in str(dict(os.environ))
    fetch(*call)
    preview([address], ("de", "en"), None, [], "utf-8", None, False, "raw")

    server.files.clear()
    with pytest.raises(RenewNATError, match="404") as error:
        preview([address], ("de", "en"), None, [], "utf-8", None, False, "raw")
    printed = "".join([*capfd.readouterr(), *traceback.format_exception(error.value)])
    assert "A dog runs." in printed and SECRET not in printed + (tmp_path / "r").read_text()


@pytest.mark.parametrize("name", ["key", "code", "keyword", "author", "passage", "session"])
def test_a_parameter_that_may_name_the_file_still_tells_files_apart(name):
    one, other = (shown(f"https://example.org/p.tsv?{name}={each}") for each in ("news", "talks"))
    assert one != other and shown(one) == one


def test_two_files_that_only_a_secret_tells_apart_are_refused():
    files = "['https://example.org/p.tsv?token=news', 'https://example.org/p.tsv?token=talks']"
    with pytest.raises(RenewNATError, match=r"Two addresses are both \S+p\.tsv without"):
        config_with(f"corpora: {{own: {{languages: [de, en], train: {files}}}}}")


@pytest.mark.parametrize(
    "rest", ["#token=abcdefghij", "?t=abcdefghijklmnopqrst", "?key=abcdefghij"]
)
def test_a_secret_is_hidden_in_other_places_too(rest):
    assert "abcdefghij" not in shown(f"https://example.org/p.tsv{rest}")
