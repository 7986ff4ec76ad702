"""A Transformer on CTranslate2, on the simulated GPU."""

import pytest
import torch
from helpers import ROOT, job_arguments, segmenter_in
from safetensors.torch import load_file, save_file
from trainings import TEACHER, Job, with_training

from renewnat import Translator
from renewnat.errors import NotFiniteError
from renewnat.runtime.ctranslate import check_finite
from renewnat.stages.distill.autoregressive import Autoregressive

pytestmark = pytest.mark.simulated_gpu

SOURCES = [[20, 21, 22], [23, 24]]


@pytest.fixture(scope="module")
def teachers(warm_python, data, tmp_path_factory):
    """The folder of a sound one, and of one with a NaN."""
    folder = tmp_path_factory.mktemp("teachers")
    job = Job(warm_python, data, folder, with_training(TEACHER, updates=1)).finish()
    weights = load_file(job.checkpoints / "weights-1.safetensors")
    save_file(weights, folder / "sound.safetensors")
    weights["decoder.layers.0.fc2.bias"][0] = torch.nan
    save_file(weights, folder / "damaged.safetensors")
    for name in ("sound", "damaged"):
        call = "stages.train.in_fairseq.transformer.convert", job.log, folder / name
        files = {"data": data, "weights": folder / f"{name}.safetensors"}
        assert warm_python(*job_arguments(*call, run=job.run, **files)).wait() == 0
    return folder


def test_a_teacher_distils_in_fp32(cuda, teachers, data):
    teacher = Autoregressive(teachers / "sound", segmenter_in(data), 8, 1, "cuda")
    assert (teacher.model.device, teacher.model.compute_type) == ("cuda", "float32")


@pytest.mark.parametrize(
    "precision", ["bfloat16", pytest.param("float32", marks=pytest.mark.simulated_gpu(card="T4"))]
)
def test_a_transformers_model_folder_gets_a_precision_with_the_range_of_fp32(cuda, precision):
    translator = Translator.load(ROOT / "results/reference/tatoeba/peer", device="cuda")
    assert translator.engine.model.get().compute_type == precision
    assert translator.translate(["Ich bin müde."]) == ["I'm tired."]


def test_a_gpus_larger_batches_give_the_cpus_translations(cuda, teachers, data):
    sources = [list(range(10 + number, 15 + number + number % 9)) for number in range(200)]
    on_cpu = Autoregressive(teachers / "sound", segmenter_in(data), 8, 1, "cpu")
    on_gpu = Autoregressive(teachers / "sound", segmenter_in(data), 8, 1, "cuda")
    assert on_cpu.batching["max_batch_size"] < sum(map(len, sources))
    assert on_gpu.search(sources, beam=2) == on_cpu.search(sources, beam=2)


def test_a_teacher_that_computes_a_nan_neither_translates_nor_ranks(cuda, teachers, data):
    teacher = Autoregressive(teachers / "damaged", segmenter_in(data), 8, 1, "cuda")
    for beam in (1, 5):
        with pytest.raises(NotFiniteError):
            teacher.search(SOURCES, beam)
    with pytest.raises(NotFiniteError):
        teacher.rank(SOURCES, SOURCES)


def test_the_lowest_score_that_a_gpu_gives_for_a_nan_is_an_error_too():
    check_finite([0.0, -900.0])
    with pytest.raises(NotFiniteError):
        check_finite([-0.5, torch.finfo(torch.float32).min / 257])
