"""`make test-gpu`. TEST_DEVICE=cpu rehearses these tests where there is no GPU."""

import os
import subprocess
import sys

import pytest
import torch
from helpers import BASE_MODELS, DIRECTION, ROOT, job_arguments, nat_run
from safetensors.torch import load_file
from toy import PAPERS_MODELS, bleu, masking_every_word, trained_as_the_authors
from trainings import BUDGET, NAT, TEACHER, with_training

from renewnat import Translator
from renewnat.cli.bench import run as benchmark
from renewnat.files import read_json, read_lines
from renewnat.model.devices import for_inference
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.machine import CUBLAS_LIBRARIES
from renewnat.study.environments import build_environment

DEVICE = os.environ.get("TEST_DEVICE", "cuda")
ON_GPU = DEVICE == "cuda"
FLAGS = "--device", DEVICE, "--gpus", int(ON_GPU)
V1 = ROOT / "tests/fixtures/v1"

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(ON_GPU and not torch.cuda.is_available(), reason="torch finds no GPU"),
]


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_training_in_mixed_precision_resumes(job_for, base_model):
    optimizer = ("adamw", "muon")[BASE_MODELS.index(base_model) % 2]
    run = nat_run(base_model, decoder_layers=3, renew_layers=1, dropout=0.1)
    run = with_training(run, **BUDGET | {"updates": 10}, glancing=(0.5, 0.5), optimizer=optimizer)
    job_for(run).finish(*FLAGS)
    job = job_for(with_training(run, updates=20)).finish(*FLAGS)
    weights = load_file(job.checkpoints / "weights-20.safetensors").values()
    assert {each.dtype for each in weights} == {torch.float16 if ON_GPU else torch.float32}
    assert job.resumed_at() == [10] and all(each.isfinite().all() for each in weights)


@pytest.mark.parametrize("run", [NAT, TEACHER], ids=["nat", "teacher"])
def test_a_run_goes_on_in_bfloat16_and_is_measured(job_for, tmp_path, run):
    job_for(with_training(run, updates=5)).finish(*FLAGS)
    job = job_for(with_training(run, updates=10))
    job.finish(*FLAGS, bfloat16=True, rehearsed=tmp_path / "measures.json")
    memory = read_json(tmp_path / "measures.json")["memory"]
    assert job.resumed_at() == [5] and 0 < memory["peak"] < memory["total"]


@pytest.mark.parametrize("base_model", PAPERS_MODELS)
def test_the_authors_network_learns_the_toy_task(base_model):
    engine, run = trained_as_the_authors(base_model, DEVICE)
    engine = TorchEngine(for_inference(engine.model, torch.device(DEVICE)))
    with masking_every_word():
        assert min(bleu(engine, run.decoding(alpha=alpha), [1]) for alpha in (0, 1)) > 90


@pytest.mark.parametrize("folder", [V1, V1 / "ctc"], ids=["glat", "ctc"])
def test_translations_agree_with_the_cpus(folder):
    sources, expected = ([*read_lines(folder / name)] for name in ("source.txt", "expected.txt"))
    found = Translator.load(folder / "model", device=DEVICE).translate(sources)
    assert sum(map(str.__ne__, found, expected)) <= 1  # fp16 may turn a near tie


def test_ctranslate2_distills(job_for, fairseq_python, data, tmp_path):
    job = job_for(with_training(TEACHER, updates=100, validate_every=100))
    weights = job.finish(*FLAGS).checkpoints / "weights-100.safetensors"
    call = "stages.train.in_fairseq.transformer.convert", job.log, tmp_path / "teacher"
    assert (
        fairseq_python(*job_arguments(*call, run=job.run, data=data, weights=weights)).wait() == 0
    )

    environment = dict(os.environ)
    if ON_GPU:
        cublas = build_environment(ROOT / "envs/cublas.txt", ROOT / "work/envs") / CUBLAS_LIBRARIES
        environment["LD_LIBRARY_PATH"] = f"{os.environ.get('LD_LIBRARY_PATH', '')}:{cublas}"
    files = {"teacher": tmp_path / "teacher", "subwords": data, "lines": data.parent}
    call = "stages.distill.shards.translate_shard", job.log, tmp_path / "shard"
    command = job_arguments(*call, direction=DIRECTION, beam=2, shard=1, shards=10, **files)
    subprocess.run([sys.executable, *command, *map(str, FLAGS)], env=environment, check=True)
    translations = [line.partition("\t")[2] for line in read_lines(tmp_path / "shard")]
    assert len(translations) == 50 and sum(map(bool, translations)) > 25


def test_the_benchmark_times_the_torch_engine_beside_its_peers(monkeypatch, fairseq_python):
    monkeypatch.chdir(ROOT)
    rows = benchmark.bench(1, 1, False, *benchmark.SIZES["small"], DEVICE)
    print(benchmark.as_table(rows))
    timed = {row["system"] for row in rows if row["median_ms"] > 0}
    assert {"renewnat-torch", "fairseq-at-beam5", "ct2-6-6-beam5", "ct2-12-1-greedy"} <= timed
