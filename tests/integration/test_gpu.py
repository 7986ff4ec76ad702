"""`make test-gpu` runs these on a real GPU. `make test-slow` runs them on the simulated one."""

import os
import subprocess
import sys

import pytest
import torch
from helpers import BASE_MODELS, DIRECTION, ROOT, job_arguments, nat_run
from safetensors.torch import load_file
from toy import PAPERS_MODELS, bleu, masking_every_word, trained_as_the_authors
from trainings import BUDGET, NAT, ONE_GPU, TEACHER, with_training

from renewnat import Translator
from renewnat.cli.bench import run as benchmark
from renewnat.files import read_json, read_lines
from renewnat.model.devices import computes_bfloat16, for_inference
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.machine import CUBLAS_LIBRARIES
from renewnat.study.environments import build_environment

V1 = ROOT / "tests/fixtures/v1"
CUDA = torch.device("cuda")
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
REAL = pytest.param("real", marks=[pytest.mark.gpu, NEEDS_GPU])
SIMULATED = pytest.param("simulated", marks=pytest.mark.simulated_gpu)


@pytest.fixture(autouse=True, params=[REAL, SIMULATED])
def on_either_gpu(cuda):
    pass


def run_of(model):
    if model == "teacher":
        return TEACHER
    optimizer = ("adamw", "muon")[BASE_MODELS.index(model) % 2]
    run = nat_run(model, decoder_layers=3, renew_layers=1, dropout=0.1)
    return with_training(run, **BUDGET | {"optimizer": optimizer}, glancing=(0.5, 0.5))


@pytest.mark.parametrize("bfloat16", [False, True], ids=["fp16", "bfloat16"])
@pytest.mark.parametrize("model", [*BASE_MODELS, "teacher"])
def test_training_in_mixed_precision_resumes(job_for, card, model, bfloat16):
    if bfloat16 and not computes_bfloat16(CUDA):
        pytest.skip("this GPU has no bfloat16")
    run, half = run_of(model), 3 if card else 10  # a simulated update is slow
    job_for(with_training(run, updates=half)).finish(*ONE_GPU, bfloat16=bfloat16)
    job = job_for(with_training(run, updates=2 * half)).finish(*ONE_GPU, bfloat16=bfloat16)
    weights = load_file(job.checkpoints / f"weights-{2 * half}.safetensors")
    learnt = [weight for name, weight in weights.items() if name.endswith(("weight", "bias"))]
    assert {each.dtype for each in learnt} == {torch.float32 if bfloat16 else torch.float16}
    assert job.resumed_at() == [half] and all(each.isfinite().all() for each in learnt)
    assert read_json(job.output)["hardware"].endswith("bfloat16") == bfloat16


@pytest.mark.parametrize("run", [NAT, TEACHER], ids=["nat", "teacher"])
def test_a_run_goes_on_in_bfloat16_and_is_measured(job_for, tmp_path, run):
    job_for(with_training(run, updates=5)).finish(*ONE_GPU)
    job = job_for(with_training(run, updates=10))
    job.finish(*ONE_GPU, bfloat16=True, rehearsed=tmp_path / "measures.json")
    memory = read_json(tmp_path / "measures.json")["memory"]
    assert job.resumed_at() == [5] and 0 < memory["peak"] < memory["total"]


@pytest.mark.parametrize("base_model", PAPERS_MODELS)
def test_the_authors_network_learns_the_toy_task(base_model):
    engine, run = trained_as_the_authors(base_model, "cuda")
    engine = TorchEngine(for_inference(engine.model, CUDA))
    with masking_every_word():
        assert min(bleu(engine, run.decoding(alpha=alpha), [1]) for alpha in (0, 1)) > 90


@pytest.mark.parametrize("folder", [V1, V1 / "ctc"], ids=["glat", "ctc"])
def test_translations_agree_with_the_cpus(folder):
    sources, expected = ([*read_lines(folder / name)] for name in ("source.txt", "expected.txt"))
    found = Translator.load(folder / "model", device="cuda").translate(sources)
    assert sum(map(str.__ne__, found, expected)) <= 1  # bfloat16 may turn a near tie


def test_ctranslate2_distills(job_for, python, fairseq_python, data, tmp_path):
    job = job_for(with_training(TEACHER, updates=100, validate_every=100))
    weights = job.finish(*ONE_GPU).checkpoints / "weights-100.safetensors"
    call = "stages.train.in_fairseq.transformer.convert", job.log, tmp_path / "teacher"
    assert (
        fairseq_python(*job_arguments(*call, run=job.run, data=data, weights=weights)).wait() == 0
    )

    cublas = build_environment(ROOT / "envs/cublas.txt", ROOT / "work/envs") / CUBLAS_LIBRARIES
    libraries = f"{os.environ.get('LD_LIBRARY_PATH', '')}:{cublas}"
    environment = os.environ | {"LD_LIBRARY_PATH": libraries}
    files = {"teacher": tmp_path / "teacher", "subwords": data, "lines": data.parent}
    call = "stages.distill.shards.translate_shard", job.log, tmp_path / "shard"
    command = job_arguments(*call, direction=DIRECTION, beam=2, shard=1, shards=10, **files)
    subprocess.run([python, *command, *map(str, ONE_GPU)], env=environment, check=True)
    translations = [line.partition("\t")[2] for line in read_lines(tmp_path / "shard")]
    assert len(translations) == 50 and sum(map(bool, translations)) > 25


def test_the_benchmark_times_the_torch_engine_beside_its_peers(monkeypatch, python):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys, "executable", str(python))
    rows = benchmark.bench(1, 1, False, *benchmark.SIZES["small"], "cuda")
    print(benchmark.as_table(rows))
    timed = {row["system"] for row in rows if row["median_ms"] > 0}
    assert {"renewnat-torch", "fairseq-at-beam5", "ct2-6-6-beam5", "ct2-12-1-greedy"} <= timed
