"""What a pretrained teacher's settings mean, and what is done with its lines."""

import pytest
from helpers import DIRECTION, study_with

from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines
from renewnat.stages.distill.checks import Lesson, write_checked
from renewnat.stages.distill.punctuation import Punctuation

T5 = "pretrained: {generated.de-en: {model: google-t5/t5-small}}"


@pytest.mark.parametrize(
    ("kind", "unknown", "line", "expected"),
    [
        ("MarianTokenizer", "", "“A dog” — «here»…", '"A dog" — «here»...'),
        ("MarianTokenizer", "—«»", "“A dog”—«here»…", '"A dog" - "here"...'),
        ("MarianTokenizer", "", "「狗」、猫。", '"狗",猫.'),
        ("NllbTokenizer", "", "„A dog“ — «here» ; ﬁne…", '"A dog" - "here"; fine...'),
        ("NllbTokenizer", "", "狗、猫。", "狗、猫。"),
        ("M2M100Tokenizer", "", "„A dog“ — here…", "„A dog“ — here…"),
        ("T5Tokenizer", "„\u2212", "„A dog“ at \u22125 °C", '"A dog“ at -5 °C'),
    ],
)
def test_punctuation_follows_the_family_and_the_vocabulary(kind, unknown, line, expected):
    assert Punctuation(kind, "en", lambda mark: mark not in unknown).as_learnt(line) == expected


def test_copied_lines_are_counted_and_left_out(tmp_path, text):
    lessons = [
        Lesson("Ein Hund rennt.", "ein Hund rennt"),
        Lesson("Anna Berg", "Anna Berg"),
        Lesson("Das Kind lacht.", "Das Kind lacht.", "The child laughs."),
        Lesson("Die Frau singt.", None),
        Lesson("一只狗在草地上奔跑。", "一只狗在草地上奔跑。"),
        Lesson("https://example.org/a/b", "https://example.org/a/b"),
    ]
    write_checked(lessons, DIRECTION, text, 1, tmp_path, pretrained=True)
    assert [*read_lines(tmp_path / "train.en")] == [
        "Anna Berg",
        "The child laughs.",
        lessons[-1].source,
    ]
    counts = read_json(tmp_path / "counts.json")
    assert [counts[fate] for fate in ("distilled", "copied", "unfinished")] == [2, 3, 1]
    with pytest.raises(RenewNATError, match="0 are empty, 3 copied and 1 unfinished"):
        write_checked(lessons, DIRECTION, text, 0.5, tmp_path, pretrained=True)


def students(*overlays):
    return {run.id for run in study_with(*overlays).runs.values() if run.distilled}


def test_a_teachers_revision_or_files_enter_its_students_ids(tmp_path):
    revised = T5.replace("}}", ", revision: v2}}")
    assert students(T5).isdisjoint(students(revised) | students())
    assert not any(
        run.role == "teacher"
        for run in study_with(T5).runs.values()
        if run.name.endswith("de-en.teacher")
    )

    def from_folder(name, weights):
        write_lines(tmp_path / name / "model.bin", [weights])
        return students(T5.replace("google-t5/t5-small", str(tmp_path / name)))

    assert from_folder("here", "1") == from_folder("moved", "1") != from_folder("here", "2")


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("pretrained: {generated.de-en: {model: ./gone}}", "neither a folder nor a Hub name"),
        ("pretrained: {generated.de-en: {codes: {fr: x}}}", "codes: unknown 'fr'"),
        ("decoding: {ranker: teacher}", "has other subwords"),
        ("variants: {v: {parent: teacher}}", "only the decoding can change"),
        ("variants: {v: {like: teacher, decoding: {shortlist: true}}}", "takes only a beam"),
        ("variants: {v: {like: teacher, decoding: {rule: remove_repeats}}}", "takes only a beam"),
        ("distilled: {generated.de-en: {source: a, target: b, tokenized: false}}", "under both"),
        ("corpora: {own: {languages: [de, en], monolingual: {de: a}}}", "give valid and test"),
    ],
)
def test_what_cannot_work_is_refused_before_any_job(overlay, message):
    table = "variants: {v: {like: glat}}\ntables: {t: {rows: [teacher, v], baseline: v}}"
    if "variants" in overlay:
        table = table.partition("\n")[2]
    with pytest.raises(RenewNATError, match=message):
        study_with(T5, table, overlay)


def teacher_id(settings):
    study = study_with(f"pretrained: {{generated.de-en: {settings}}}")
    return study.grid.pretrained["generated.de-en"].id


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("best.pt", "a fairseq checkpoint needs a corpus in its own subwords"),
        ("best.ckpt", "names a file.*under `distilled`"),
        ("checkpoints/best.pth", "names a file"),
        ("checkpoints/weights", "names a file"),
        ("elsewhere/model.NPZ", "names a file"),
        ("gone.safetensors", "names a file"),
        ("link", "neither a folder nor a Hub name. Check the path"),
        ("~/gone", "neither a folder nor a Hub name"),
        ("a/b/c", "neither a folder nor a Hub name"),
        ("checkpoints/gone", "the folder checkpoints has no gone.*set revision: main"),
        ("https://name:secret@example.org/a/b", "is an address. Give a Hub name"),
    ],
)
def test_a_path_is_not_taken_for_a_hub_name(tmp_path, monkeypatch, model, message):
    monkeypatch.chdir(tmp_path)
    for name in "best.pt", "checkpoints/best.pt", "checkpoints/weights":
        write_lines(tmp_path / name, ["weights"])
    (tmp_path / "link").symlink_to("gone")
    with pytest.raises(RenewNATError, match=message) as refusal:
        teacher_id(f"{{model: '{model}'}}")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("model", ["facebook/nllb-200-3.3B", "Helsinki-NLP/opus-mt-en-pt"])
def test_a_revision_says_that_the_hub_is_meant_and_keeps_the_id(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    before = teacher_id(f"{{model: {model}}}")
    (tmp_path / model).parent.mkdir()
    assert teacher_id(f"{{model: {model}, revision: main}}") == before
