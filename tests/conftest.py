import os
import subprocess
import sys
import threading
from contextlib import nullcontext
from functools import partial
from http.server import ThreadingHTTPServer

import pytest
import quick
import smallest
import torch
import warm
from filelock import FileLock
from helpers import (
    DIRECTION,
    GENERATED,
    ROOT,
    Site,
    Workflow,
    make_model_folder,
    with_subwords,
)
from hypothesis import settings
from simulated_gpu.machine import simulated
from simulated_gpu.python import write_program
from trainings import NAT, Job

from renewnat.config import plugins
from renewnat.config.corpus import SPLITS, Generator
from renewnat.stages.data.binarize import binarize
from renewnat.stages.data.clean import clean
from renewnat.stages.data.generate import generate
from renewnat.stages.data.segment import segment
from renewnat.stages.data.subwords import learn
from renewnat.study.environments import build_environment

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)
os.environ["OMP_WAIT_POLICY"] = "passive"  # tests share the cores, and spinning threads waste them

# `make test-slow` runs these files, the longest first, so that the workers end together.
SLOW = ["slurm", "workflow", "disturbances", "wheel", "sequences", "sanitizers", "ideas", "run"]
SLOW += ["gpu", "gpu_studies", "variants", "docs", "pretrained", "kills", "own_student"]
SLOW += ["own_studies", "cli", "places", "distillation", "segmented", "recipes", "comet"]
SLOW += ["sweeps", "fairseq_files", "more_tests", "small_install"]
FIRST = [*SLOW, "results_folder", "release1", "release3", "release2"]


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    def name(item):
        return item.path.stem.removeprefix("test_")

    for item in items:
        if name(item) in SLOW:
            item.add_marker("slow")
    items.sort(key=lambda item: [*FIRST, name(item)].index(name(item)))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def without_plugins():
    yield
    for name in list(plugins.LOADED):
        plugins.unload(name)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as httpd:
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        httpd.files, httpd.faults, httpd.starts = {}, [], []
        httpd.version = httpd.password = None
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
    """A model with random weights."""
    return make_model_folder(tmp_path_factory.mktemp("model"), subwords)


@pytest.fixture(scope="session")
def fairseq_packages():
    return build_environment(ROOT / "envs/fairseq.txt", ROOT / "work/envs")


def start_python(python, packages, *arguments, **environment):
    variables = os.environ | {"PYTHONPATH": str(packages)} | environment
    return subprocess.Popen([python, *map(str, arguments)], env=variables)


@pytest.fixture(scope="session")
def fairseq_python(fairseq_packages):
    """Starts Python with fairseq's environment."""
    return partial(start_python, sys.executable, fairseq_packages)


@pytest.fixture(scope="session")
def warm_python(fairseq_packages):
    return partial(start_python, warm.python(), fairseq_packages)


@pytest.fixture
def card(request, monkeypatch):
    """The kind of GPU that the test's marker `simulated_gpu` names. Without the marker, None."""
    marker = request.node.get_closest_marker("simulated_gpu")
    if not marker:
        return None
    if torch.cuda.is_available():
        pytest.skip("torch would reach past the simulation, to the real GPU")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1,2,3")
    return marker.kwargs.get("card", "A100")


@pytest.fixture
def cuda(card):
    """Under `simulated_gpu`, the test's own process has the GPUs too, and this is what counts."""
    with simulated(card) if card else nullcontext() as counts:
        yield counts


@pytest.fixture
def python(card, tmp_path_factory):
    """The program for a test's jobs. Under `simulated_gpu`, it has four GPUs."""
    if not card:
        return warm.python()
    return write_program(tmp_path_factory.mktemp("python"), warm.python(), card)


@pytest.fixture
def job_for(python, fairseq_packages, data, tmp_path):
    """A training job. Those of one test share a work folder, unless they name another."""

    def job(run=NAT, folder="."):
        return Job(partial(start_python, python, fairseq_packages), data, tmp_path / folder, run)

    return job


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder for all of pytest's workers."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def wheel(shared):
    with FileLock(shared / "wheel.lock"):
        if not (shared / "wheel").exists():
            command = [
                sys.executable,
                "-m",
                "uv",
                "build",
                "--wheel",
                "--out-dir",
                shared / "wheel",
            ]
            subprocess.run([*command, ROOT], check=True)
    (file,) = shared.glob("wheel/*.whl")
    return file


@pytest.fixture(scope="session")
def run_once(shared, fairseq_python):
    """Runs a study through the real workflow, once for all of pytest's workers."""

    def run(name, *study, arguments=()):
        folder = shared / name
        with FileLock(folder.with_suffix(".lock")):
            fresh = not folder.exists()
            folder.mkdir(exist_ok=True)
            workflow = Workflow(folder, *study)
            if fresh and workflow.run(*arguments).returncode == 0:
                folder.with_suffix(".done").touch()
        assert folder.with_suffix(".done").exists(), workflow.log.read_text()
        return workflow

    return run


@pytest.fixture(scope="session")
def miniature(run_once):
    return run_once("a study's folder")


@pytest.fixture(scope="session")
def reference(run_once):
    """The smallest study, undisturbed."""
    return run_once("smallest", smallest.STUDY, arguments=smallest.WHOLE)


@pytest.fixture(scope="session")
def data(tmp_path_factory, text, subwords):
    """A few hundred generated pairs, binarized."""
    folder = tmp_path_factory.mktemp("data")
    files = [text / f"{split}.{language}" for split in SPLITS for language in ("de", "en")]
    clean(GENERATED, files, 1, folder / "text")
    segment(GENERATED, folder / "text", subwords, 1, folder)
    binarize(DIRECTION, folder, folder, subwords, folder / "binarized")
    return folder / "binarized"


@pytest.fixture(scope="session")
def quick_study(run_once):
    """The finished one, which tests copy."""
    return quick.Quick(run_once("quick", *quick.FILES, arguments=quick.ONE_THREAD).folder)
