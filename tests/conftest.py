import os
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer

import pytest
import torch
from helpers import ROOT, Site, Workflow, make_model_folder, with_subwords
from hypothesis import settings

from renewnat.config.corpus import Generator
from renewnat.data.generate import generate
from renewnat.data.subwords import learn
from renewnat.overlay import build_overlay

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as httpd:
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        httpd.files, httpd.faults, httpd.starts = {}, [], []
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture(scope="session")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    generate(Generator(seed=1, train=500, valid=20, test=20), folder)
    return folder


@pytest.fixture(scope="session")
def subwords(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("subwords")
    learn(with_subwords(600), text, folder)
    return folder


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, subwords):
    """A MODEL with random weights."""
    return make_model_folder(tmp_path_factory.mktemp("model"), subwords)


@pytest.fixture(scope="session")
def fairseq_python():
    """Starts Python with the fairseq overlay."""
    overlay = build_overlay(ROOT / "envs/fairseq.txt", ROOT / "work/envs")

    def start(*arguments, **environment):
        variables = os.environ | {"PYTHONPATH": str(overlay)} | environment
        return subprocess.Popen([sys.executable, *map(str, arguments)], env=variables)

    return start


@pytest.fixture(scope="session")
def miniature(tmp_path_factory, fairseq_python):
    """The miniature study, run once through the real workflow."""
    workflow = Workflow(tmp_path_factory.mktemp("a study's folder"))
    result = workflow.run()
    assert result.returncode == 0, result.stdout
    return workflow
