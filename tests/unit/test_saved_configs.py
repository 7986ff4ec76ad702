"""A config that a release saved goes on naming the runs that it named then."""

import tarfile

import pytest
from helpers import ROOT, study_with

from renewnat.files import read_json

FIXTURES = ROOT / "tests/fixtures"
RUN_IDS = {
    (version, name.removeprefix("configs/").removesuffix(".yaml").replace("config", "demo")): ids
    for version in ("v1", "v2", "v3")
    for name, ids in read_json(FIXTURES / version / "run-ids.json").items()
}


@pytest.mark.parametrize(("version", "name"), RUN_IDS)
def test_a_config_that_a_release_saved_keeps_its_run_ids(version, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.tsv").write_text("Ein Hund rennt.\tA dog runs.\n")
    with tarfile.open(FIXTURES / version / "saved-configs.tar.xz") as archive:
        archive.extractall(filter="data")
    assert sorted(study_with(tmp_path / f"{name}.yaml").runs) == RUN_IDS[version, name]
