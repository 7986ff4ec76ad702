import sys
from unittest.mock import patch

import pytest
from helpers import ROOT

from renewnat.errors import RenewNATError
from renewnat.study import environments


def test_an_environment_is_built_once_for_each_set_of_pins(tmp_path):
    pins, folders = tmp_path / "pins.txt", []
    with patch.object(environments, "_install", side_effect=lambda _, to: to.mkdir()) as install:
        for content in ("a==1", "# a comment\na==1", "a==2"):
            pins.write_text(content)
            folders.append(environments.build_environment(pins, tmp_path))
    assert folders[0] == folders[1] != folders[2]
    assert install.call_count == 2


def test_a_failed_install_is_explained_and_leaves_no_environment(tmp_path):
    pins = tmp_path / "pins.txt"
    pins.write_text("not a requirement")
    with pytest.raises(RenewNATError, match="Could not install"):
        environments.build_environment(pins, tmp_path)
    assert not environments.environment_folder(pins, tmp_path).exists()


def test_comet_refuses_a_python_that_its_numpy_lacks(tmp_path):
    with (
        patch.object(sys, "version_info", (3, 13, 0)),
        pytest.raises(RenewNATError, match=r"3\.12"),
    ):
        environments.build_environment(ROOT / "envs/comet.txt", tmp_path)
