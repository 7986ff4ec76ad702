import os
import re
import subprocess
import sys
import time
from base64 import b64decode
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent
from zlib import crc32

import pandas as pd
import pytest
import torch
import warm

from renewnat.config import methods
from renewnat.config.loading import merged
from renewnat.files import write_json
from renewnat.model.renewnat import build
from renewnat.runtime.shortlist import Shortlist
from renewnat.stages.package.packaging import package
from renewnat.stages.train.checkpoints import curve, save_weights
from renewnat.study.grid import Grid
from renewnat.study.jobs.calls import command
from renewnat.study.study import Study
from renewnat.text.segmenter import Segmenter
from renewnat.text.vocabulary import FIRST_WORD, PAD, Vocabulary

ROOT = Path(__file__).parents[2]
MINIATURE = ROOT / "tests/support/miniature.yaml"
DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the publishers' files are absent")
# Whatever is registered inherits the tests that run over these.
BASE_MODELS, STRATEGIES = list(methods.BASE_MODELS), list(methods.STRATEGIES)
DRAFTING = [name for name, model in methods.BASE_MODELS.items() if model.drafts]
NATIVE = [name for name, model in methods.BASE_MODELS.items() if model.native_network]
CHECK = ROOT / "configs/check.yaml", ROOT / "tests/support/untimed.yaml"
COPIES = ["uniform", "soft", "attention"]
AUTHORS = {"form": "authors", "copy_function": "attention", "positions_every_layer": True}
AUTHORS |= {"norm": "post", "starting_positions": "random"}  # the network of configs/paper.yaml
VOCABULARY_SIZE = 40
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def config_with(*overlays):
    """The defaults, with files or YAML text merged in as the workflow does it."""
    with TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.yaml") for number in range(len(overlays))]
        for file, overlay in zip(files, overlays, strict=True):
            file.write_text(overlay.read_text() if isinstance(overlay, Path) else overlay)
        return merged(files, {})


def study_with(*overlays):
    return Study(config_with(*overlays))


DEMO = study_with()
GENERATED = DEMO.config.corpora["generated"]
DIRECTION = DEMO.named["generated.de-en.teacher"].direction


def with_subwords(size):
    return GENERATED.but(subwords={"kind": "sentencepiece", "size": size})


def forms_of(base_model):
    takes_authors = methods.BASE_MODELS[base_model].takes_authors_form
    return ["scaled", "source_scaled", *["authors"] * takes_authors]


def segmenter_in(folder):
    return Segmenter(folder, DIRECTION.text)


def nat_run(base_model="glat", **network):
    (run,) = Grid(DEMO.config).nat(DIRECTION, base_model)
    small = {"width": 16, "feed_forward": 32, "encoder_layers": 1, "decoder_layers": 4}
    if base_model not in DRAFTING:
        network.pop("renew_layers", None)
    return run.but(network=run.network.but(**small | network))


def make_model(base_model="glat", **network):
    return build(nat_run(base_model, **network).architecture(VOCABULARY_SIZE))


def random_sentences(*lengths):
    return [torch.randint(FIRST_WORD, VOCABULARY_SIZE, (length,)).tolist() for length in lengths]


def random_batch(*lengths):
    rows = [torch.tensor(sentence) for sentence in random_sentences(*lengths)]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PAD)


def example(language, number=0, page=ROOT / "docs/extending.md"):
    """A block of code from the docs."""
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.M | re.S)
    return dedent(blocks[number])


def scores_printed(page, heading):
    """The sacreBLEU and chrF of each model in the docs' table that starts with this heading."""
    table = (ROOT / page).read_text().partition(heading)[2].partition("\n\n")[0]
    rows = re.findall(r"^\| \**(.+?)\** \| (\d+\.\d+) \| (\d+\.\d+) \|", table, re.M)
    return {model: scores for model, *scores in rows}


def make_model_folder(scratch, subwords, base_model="glat", **network):
    torch.manual_seed(0)
    run = nat_run(base_model, max_length_offset=2, **network)
    model = build(run.architecture(len(Vocabulary.load(subwords))))
    weights, tuning = scratch / "weights.safetensors", scratch / "tuning.json"
    arrays = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    save_weights(arrays, weights)
    write_json(tuning, {"tuned": run.decoding(alpha=0.5).model_dump()})
    Shortlist.learn([([300], [301, 302])], model.architecture.vocabulary_size).save(
        scratch / "list"
    )
    package(run, weights, scratch / "list", subwords, tuning, scratch / "model")
    return scratch / "model"


def job_arguments(function, log, output, **arguments):
    """For a Python that runs a job."""
    return command(function, log, output, **arguments)[1:]


def renewnat(*arguments, stdin=b""):
    command = [Path(sys.executable).with_name("renewnat"), *map(str, arguments)]
    if arguments and arguments[0] in ("run", "plan", "retrain", "report"):
        command.insert(0, warm.python())
    return subprocess.run(command, input=stdin, capture_output=True)


def assert_rebuilt_with_the_same_numbers(results):
    """Of an earlier release's tables. Their layout may change, and they may get more columns."""
    before = {file: pd.read_csv(file) for file in results.glob("tables/*.csv")}
    assert len(before) > 2 and renewnat("report", results).returncode == 0
    for file, table in before.items():
        pd.testing.assert_frame_equal(pd.read_csv(file)[table.columns], table)


def assert_resumes(stored, id_, stopped, last):
    """An earlier release's run of seed 2, from the update at which it was stopped."""
    checkpoints = stored.folder / "work/runs" / id_ / "checkpoints"
    before = curve(checkpoints)
    result = stored.run(f"work/runs/{id_}/average.safetensors", overlay="seeds: [2]")
    assert result.returncode == 0, result.stdout
    log, after = (stored.folder / f"work/logs/train/{id_}.log").read_text(), curve(checkpoints)
    assert f"Resuming at update {stopped}" in log
    assert after[stopped] == before[stopped] < after[last]


def wait_for(condition, process, seconds=900):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert process.poll() is None, "the process ended first"
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Workflow:
    """The real Snakefile, in a folder of its own."""

    def __init__(self, folder, base=MINIATURE, *more):
        self.folder, self.base, self.more = folder, base, more
        self.log = folder / f"{os.getpid()}.log"  # pytest's workers may share the folder
        self.study = study_with(base)
        self.python, self.snakefile = sys.executable, ROOT / "Snakefile"
        self.results = folder / "results" / self.study.config.study
        (folder / "work").mkdir(exist_ok=True)
        (ROOT / "work/envs").mkdir(parents=True, exist_ok=True)
        if not (folder / "work/envs").exists():
            (folder / "work/envs").symlink_to(ROOT / "work/envs")

    def start(self, *arguments, overlay="seeds: [1]", python=None, **environment):
        """In a process group of its own, with its output in a file."""
        overlay_file = self.log.with_suffix(".yaml")
        overlay_file.write_text(overlay)
        command = [python or self.python, "-m", "snakemake", "--snakefile", self.snakefile]
        command += [] if "--profile" in arguments else ["--cores", "2"]
        command += [*arguments, "--configfile", self.base, *self.more, overlay_file.name]
        with self.log.open("w") as output:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env=os.environ | environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def run(self, *arguments, **options):
        python = self.python if "--profile" in arguments else warm.python()
        code = self.start(*arguments, python=python, **options).wait()
        return subprocess.CompletedProcess(arguments, code, self.log.read_text())

    def planned_rules(self, **options):
        result = self.run("--dry-run", **options)
        assert result.returncode == 0, result.stdout
        return set(re.findall(r"^(?:local)?rule (\w+):", result.stdout, re.MULTILINE))


class Site(BaseHTTPRequestHandler):
    """Serves server.files with ranges, and fails as server.faults says, one fault a request.

    server.version is the header that names a file's version. It asks for any server.password.
    """

    def do_GET(self):
        server, name = self.server, self.path[1:].partition("?")[0]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        fault = server.faults.pop(0) if server.faults else None
        server.starts.append(start)
        content = server.files.get(name)
        given = b64decode(self.headers.get("Authorization", "Basic ")[6:]).decode() + self.path
        if server.password and server.password not in given:
            return self.send_error(401)
        if content is None:
            return self.send_error(404)
        if fault in ("busy", "timeout") or start >= len(content):
            return self.send_error({"busy": 503, "timeout": 408}.get(fault, 416))

        version = f'"{crc32(content)}"'
        is_other = self.headers.get("If-Range", version) != version
        if fault == "no ranges" or (is_other and "no If-Range" not in server.version):
            start = 0
        if fault == "page":
            start, content = 0, b"<!DOCTYPE html>\n<html><body>Sign in</body></html>"
        body = content[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body))
        if server.version:
            self.send_header(server.version.partition(",")[0], version)
        if fault == "gzip":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *_):
        pass
