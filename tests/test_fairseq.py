"""Training through the real fairseq, on the miniature study's data."""

import socket
import time

import pytest
import torch
from helpers import nat_run, segmenter_in
from sacrebleu import BLEU
from safetensors.torch import load_file

from renewnat import Translator
from renewnat.config.models import Masking
from renewnat.decoding.torch_engine import TorchEngine, load_model
from renewnat.files import read_json


@pytest.fixture
def teacher(miniature):
    return miniature.study.named["generated.de-en.teacher"]


@pytest.fixture
def data(miniature, teacher):
    return miniature.folder / f"work/datasets/{teacher.dataset_id}/binarized"


@pytest.fixture
def run():
    run = nat_run("glat", dropout=0.1, decoder_layers=2, renew_layers=1)
    return run.but(training=run.training.but(updates=70, warmup=10, validate_every=10))


@pytest.fixture
def train(fairseq_python, data):
    def start(run, folder, prelude="", **environment):
        folder.mkdir(exist_ok=True)
        return fairseq_python(
            *("-c", f"{prelude}\nfrom renewnat.job import main; main()"),
            *("fairseq_plugin.train.train", "--log", folder / "log", "--device", "cpu"),
            *("--run", run.model_dump_json(), "--data", data, "--checkpoints", folder),
            *("--tokens-per-device", 8192, "--threads", 1, "--output", folder / "trained.json"),
            **environment,
        )

    return start


def test_a_killed_run_ends_as_an_undisturbed_one_and_then_stays_finished(tmp_path, train, run):
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    undisturbed, victim = train(run, whole), train(run, killed)
    while victim.poll() is None and not (killed / "weights-30.safetensors").exists():
        time.sleep(0.005)
    victim.kill()
    assert (victim.wait(), train(run, killed).wait(), undisturbed.wait()) == (-9, 0, 0)
    assert "Loaded checkpoint" in (killed / "log").read_text()
    assert read_json(killed / "trained.json") == read_json(whole / "trained.json")
    assert len(read_json(whole / "trained.json")["averaged"]) == 5
    last = "weights-70.safetensors"
    torch.testing.assert_close(load_file(killed / last), load_file(whole / last), rtol=0, atol=0)

    assert train(run, whole).wait() == 0
    assert [file.name for file in whole.glob("state-*")] == ["state-70.pt"]


def test_two_processes_report_the_bleu_of_the_whole_validation_set(
    tmp_path, miniature, teacher, train, run, data
):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": "2"}
    ranks = [train(run, tmp_path, RANK=rank, **group) for rank in "01"]
    assert [rank.wait() for rank in ranks] == [0, 0]

    segmenter = segmenter_in(data)
    weights = tmp_path / "weights-70.safetensors"
    engine = TorchEngine(load_model(run.architecture(len(segmenter.vocabulary)), weights))
    translator = Translator(engine, segmenter, Masking(alpha=run.training.validation_alpha))
    text = miniature.folder / f"work/corpora/{teacher.direction.corpus_id}/text"
    sources, references = teacher.direction.read(text, "valid")
    expected = BLEU().corpus_score(translator.translate(sources), [references]).score
    assert read_json(tmp_path / "trained.json")["bleu"]["70"] == pytest.approx(expected)
    assert expected > 0


SAY_NOTHING = """
import renewnat.fairseq_plugin.nat, fairseq.data
renewnat.fairseq_plugin.nat.decode = lambda engine, sources, masking: [[] for _ in sources]
fairseq.data.Dictionary.string = lambda *_, **__: ""
"""


def test_empty_output_has_a_validation_bleu_of_zero(tmp_path, train, run, teacher):
    jobs = {
        tmp_path / each.role: each.but(training=each.training.but(updates=1))
        for each in (run, teacher)
    }
    started = [train(each, folder, SAY_NOTHING) for folder, each in jobs.items()]
    assert [job.wait() for job in started] == [0, 0]
    for folder in jobs:
        assert read_json(folder / "trained.json")["bleu"] == {"1": 0}
