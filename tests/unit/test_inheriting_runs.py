"""Which runs start from their teacher's weights."""

import pytest
from helpers import DEMO, study_with

INHERIT = "distillation: {inherit: true}"
TABLE = "tables: {mine: {rows: [mine], baseline: mine}}"
TEACHER = DEMO.named["generated.de-en.teacher"]


def test_every_distilled_student_inherits_and_nothing_else_trains_again():
    study = study_with(INHERIT)
    assert study.texts.datasets.keys() == DEMO.texts.datasets.keys()
    for run in study.runs.values():
        assert (run.parent == TEACHER.id) == run.distilled == (run.id not in DEMO.runs)


@pytest.mark.parametrize(
    ("variant", "inherits"),
    [
        ("{like: glat, network: {encoder_layers: 9}}", True),
        ("{like: glat, network: {width: 1024}}", False),
        ("{like: glat, network: {feed_forward: 4096}}", False),
        ("{like: glat, network: {norm: post}}", False),
        ("{like: glat, vocabulary: {kind: sentencepiece, size: 400}}", False),
        ("{parent: glat, training: {updates: 7}}", False),
    ],
)
def test_a_student_inherits_only_if_it_fits_and_has_no_parent(variant, inherits):
    study = study_with(INHERIT, TABLE, f"variants: {{mine: {variant}}}")
    (run,) = (run for run in study.runs.values() if run.variant == "mine")
    assert (run.parent == TEACHER.id) == inherits
