"""The built wheel, outside the checkout: on an own corpus, and with an idea of one's own."""

import os
import re
import subprocess
import sys
import sysconfig
import zlib

import pandas as pd
import pytest
from helpers import ROOT, example

from renewnat.files import read_json, read_lines, write_lines
from renewnat.stages.data.generate import distinct_pairs

OVERLAY = """
directions: [own.de-zh]
base_models: [ctc]
artifacts: {table4: null, figure2: null, figure3: null}
decoding: {alphas: [0, 0.5], deltas: [0.3], searches: {ctc: {blank_penalty: [0, 2]}}}
timing: {sentences: 10, warmup: 1, idle_only: false}
corpora:
  own:
    languages: [de, zh]
    train: my pairs.csv
    split: {valid: 40, test: 40}
    subwords: {size: 900}
    max_length: 64
    preset: tiny
presets:
  tiny:
    teacher: {min_bleu: 10, shards: 1, training: {updates: 300, validate_every: 150}}
    nat:
      network: {decoder_layers: 2, renew_layers: 1}
      training: {updates: 150, validate_every: 150}
"""


def unspaced(english):
    """A made-up language that writes each English word as one Chinese character."""
    words = re.findall(r"\w+", english.lower())
    return "".join(chr(0x4E00 + zlib.crc32(word.encode()) % 5000) for word in words) + "。"


@pytest.fixture(scope="module")
def venv(tmp_path_factory, wheel):
    tmp_path = tmp_path_factory.mktemp("wheel")
    uv, venv = [sys.executable, "-m", "uv"], tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    install = [*uv, "pip", "install", "--no-deps", "--compile-bytecode", "--python", venv, wheel]
    subprocess.run(install, check=True)
    # The dependencies are those installed here. Their .pth files, and so the checkout, stay out.
    (site,) = venv.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return venv


@pytest.fixture
def folder(tmp_path, fairseq_python):
    folder = tmp_path / "a project"
    (folder / "work").mkdir(parents=True)
    (folder / "work/envs").symlink_to(ROOT / "work/envs")
    return folder


@pytest.fixture
def renewnat(venv, folder):
    def call(*arguments):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
        result = subprocess.run([venv / "bin/renewnat", *arguments], **options)
        assert result.returncode == 0, result.stderr
        return result

    return call


def test_the_idea_of_the_docs_runs_as_written_and_its_results_travel_without_it(folder, renewnat):
    idea, results = folder / "idea.py", folder / "results/idea"
    idea.write_text(code := example("py"))
    (folder / "idea.yaml").write_text(example("yml"))
    assert len(code.splitlines()) < 30
    checking, running = (line.split()[1:] for line in example("console").splitlines())
    assert renewnat(*checking).stdout.count(": ok") == 4
    model = "results/idea/models/generated.de-en.glat-renewnat.N6-K2.unsure.unsure.seed1"
    renewnat(running[0], model, *running[1:])
    table = pd.read_csv(results / "tables/table-idea.csv")
    assert list(table["in_paper"]) == [True, False] and (table["sacrebleu"] > 50).all()
    if (ROOT / ".git").exists():
        commit = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True)
        scores = read_json(next(results.glob("scores/runs/*.json")))
        assert scores["provenance"]["commit"].startswith(commit[:12])

    def to_train():
        jobs = renewnat(*running, "--dry-run")
        trained = re.findall(
            r"^    log: work/logs/train/(.*)-\w+\.log", jobs.stdout + jobs.stderr, re.M
        )
        assert f"{len(trained)} of 3 runs to train" in renewnat("plan", *running[1:]).stdout
        return trained

    idea.write_text(f'"""An idea."""\n{code}'.replace("2.0)", "2.0)  # errors count double"))
    assert to_train() == []
    idea.write_text(code.replace("2.0)", "3.0)"))
    assert to_train() == ["generated.de-en.glat-renewnat.N6-K2.unsure.unsure.seed1"]

    before = {file: file.read_bytes() for file in results.glob("tables/*")}
    idea.unlink()
    renewnat("report", results)
    assert {file: file.read_bytes() for file in before} == before
    assert renewnat("translate", model, "--input", os.devnull)


def test_the_docs_loss_and_rule_train_only_the_baseline_and_a_short_second_stage(folder, renewnat):
    for name, number in (("my_loss.py", 2), ("my_rule.py", 3)):
        (folder / name).write_text(code := example("py", number))
        assert len(code.splitlines()) < 30
    (folder / "second.yaml").write_text(example("yml", 1))
    checking, running = (line.split()[1:] for line in example("text").splitlines())
    assert renewnat(*checking).stdout.splitlines() == [
        "no_repeats: gradients: ok",
        "no_repeats: devices: ok",
        "no_repeats: seeding: ok",
        "renew_repeats: interface: ok",
        "renew_repeats: translations: ok",
        "renew_repeats: batching: ok",
    ]
    renewnat(*running)

    records = [read_json(file) for file in folder.glob("work/runs/*/trained.json")]
    assert sorted(record["updates"] for record in records) == [40, 300]
    table = pd.read_csv(folder / "results/second/tables/table-second.csv", index_col="model")
    assert (table["sacrebleu"] > 50).all()
    assert table["repetition"]["ruled"] < table["repetition"]["baseline"]
    assert " 300 + 40 " in (folder / "results/second/tables/table-second.md").read_text()
    (log,) = folder.glob("work/logs/train/*.tuned.*.log")
    assert "logged_penalty" in log.read_text()

    (folder / "my_rule.py").write_text(code.replace("<", "<="))
    jobs = renewnat(*running, "--dry-run")
    rules = set(re.findall(r"^(?:local)?rule (\w+):", jobs.stdout + jobs.stderr, re.M))
    assert "decode_nat" in rules and not rules & {"train", "tune"}


def test_the_wheel_trains_and_translates_in_an_empty_folder(venv, folder, renewnat):
    pairs = (pair for pair, _ in zip(distinct_pairs(1), range(2000), strict=False))
    write_lines(folder / "my pairs.csv", ["DE;ZH", *(f"{de};{unspaced(en)}" for de, en in pairs)])
    (folder / "mine.yaml").write_text(OVERLAY)

    (site,) = venv.glob("lib/*/site-packages")
    configs = "configs/own-corpus.yaml", "mine.yaml"
    assert str(site / "renewnat/workflow") in renewnat("run", "--configfile", *configs).stderr
    assert "0 of 3 runs" in renewnat("plan", *(f"--configfile={name}" for name in configs)).stdout

    results = folder / "results/own-corpus"
    table = pd.read_csv(results / "tables/table1.csv")
    assert list(table["model"]) == ["Transformer teacher (raw text)", "CTC", "CTC + RenewNAT"]
    assert (table["sacrebleu"] > 10).all() and table["speedup"][0] == 1
    assert "tok:zh" in (results / "tables/table1-metrics.md").read_text()
    assert "also occur in training" in (results / "report.html").read_text()

    run = "own.de-zh.ctc-renewnat.N2-K1.seed1"
    (sources,) = folder.glob("work/corpora/*/text/test.de")
    command = "translate", results / "models" / run, "--engine=torch", "--input", sources
    lines = renewnat(*command).stdout.splitlines()
    assert lines == list(read_lines(results / "translations" / run / "torch.txt"))
    assert sum(line.endswith("。") and " " not in line for line in lines) > 30
