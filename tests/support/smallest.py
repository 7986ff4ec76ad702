"""The smallest study, and what it gives when nothing disturbs it."""

from helpers import ROOT

STUDY = ROOT / "tests/support/smallest.yaml"
TEACHER, STUDENT = "generated.de-en.teacher", "generated.de-en.glat-renewnat.N2-K1.seed1"
WHOLE = ["--max-threads", "1"]  # weights are the same only on as many threads
TO_SCORES = [f"results/smallest/scores/runs/{name}.json" for name in (TEACHER, STUDENT)] + WHOLE


def assert_same(workflow, reference, deployed=True):
    """The translations, and the weights, which show a difference that a translation may hide."""
    translations = sorted(reference.results.glob("translations/*/*.txt"))
    # The teacher's as converted: fairseq also saves tensors that it neither sets nor uses.
    weights = [*reference.folder.glob("work/runs/*teacher*/ctranslate2/model.bin")]
    weights += reference.folder.glob("work/runs/*renewnat*/average.safetensors")
    assert (len(translations), len(weights)) == (2 + 6, 2)
    if not deployed:  # a study that stops at its scores makes no model
        translations = [file for file in translations if file.name.startswith(("beam", "torch"))]
    assert all(len(set(file.read_text().splitlines())) > 1 for file in translations)
    for file in (*translations, *weights):
        twin = workflow.folder / file.relative_to(reference.folder)
        assert twin.read_bytes() == file.read_bytes(), twin
