"""A teacher that was trained elsewhere."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
import requests
from helpers import CHECK, DIRECTION, ROOT, Workflow, renewnat, study_with

from renewnat.distill.checks import Lesson, write_checked
from renewnat.environments import build_environment
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_json, read_lines, write_lines

STUDY = [ROOT / f"configs/{name}.yaml" for name in ("own-student", "own-teacher", "trial")]
SMALL = """
corpora: {own: {max_length: 64, subwords: {size: 400}, more_tests: {other: other.tsv}}}
presets: {tiny: {teacher: {min_bleu: 10}}}
distillation: {beam: 1}
decoding: {beam: 1}
variants: {student: {training: {updates: 2, warmup: 1}}}
timing: {sentences: 2, warmup: 0, threads: 1}
"""
T5 = "pretrained: {generated.de-en: {model: google-t5/t5-small}}"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "GatedRepo" if "gated" in self.path else "RepoNotFound")
        self.end_headers()


@pytest.fixture(scope="module")
def tried(tmp_path_factory, text, fairseq_python):
    folder = tmp_path_factory.mktemp("teachers")
    packages = build_environment(ROOT / "envs/teacher.txt", ROOT / "work/envs")
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever).start()
        where = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(folder)}
        script = ROOT / "tests/support/tiny_teachers.py"
        code = fairseq_python(script, text, folder, PYTHONPATH=str(packages), **where).wait()
        hub.shutdown()
    assert code == 0
    return read_json(folder / "tried.json")


def test_each_family_is_told_its_languages_and_what_cannot_teach_is_refused(tried):
    marks = {
        "marian": ("▁A▁dog.</s>", []),
        "converted": ("▁A▁dog.</s>", []),
        "marian-group": (">>nld<<▁A▁dog.</s>", []),
        "m2m100": ("__en__▁A▁dog.</s>", ["__pt__"]),
        "nllb": ("eng_Latn▁A▁dog.</s>", ["deu_Latn"]),
        "nllb-coded": ("eng_Latn▁A▁dog.</s>", ["zho_Hant"]),
        "t5": ("▁translate▁English▁to▁Romanian:▁A▁dog.</s>", []),
    }
    for case, expected in marks.items():
        assert (tried[case]["source"], tried[case]["target_prefix"]) == expected
        (text, _), (blank, _), (_, finished) = tried[case]["translations"]
        assert not any(mark in text for mark in expected[1])
        assert (blank, finished) == ("", False)
    assert tried["converted"]["translations"] == tried["marian"]["translations"]

    causes = {
        "marian-backwards": "cannot teach generated.de-en: it has no language de, but has en.",
        "group-outsider": "it has no language fr, but has deu, nld.",
        "nllb-unknown": "If one of them is meant, set codes: {ar: ...}.",
        "t5-backwards": "it has no language de, but has en.",
        "untokenized": "Save its tokenizer into the folder.",
        "gated": "hub/gated cannot teach generated.en-de: it is gated.",
        "missing": "the Hub has no such public model",
    }
    for case, cause in causes.items():
        assert cause in tried[case]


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


def test_its_revision_or_its_files_enter_its_students_ids(tmp_path):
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
        ("corpora: {own: {languages: [de, en], monolingual: {de: a}}}", "give valid and test"),
    ],
)
def test_what_cannot_work_is_refused_before_any_job(overlay, message):
    table = "variants: {v: {like: glat}}\ntables: {t: {rows: [teacher, v], baseline: v}}"
    if "variants" in overlay:
        table = table.partition("\n")[2]
    with pytest.raises(RenewNATError, match=message):
        study_with(T5, table, overlay)


def test_t5_teaches_a_student_from_monolingual_text_alone(tmp_path, text, fairseq_python):
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    try:
        requests.head(
            f"{hub}/google-t5/t5-small/resolve/main/config.json", timeout=30
        ).raise_for_status()
    except requests.RequestException as error:
        pytest.skip(f"The Hub does not serve google-t5/t5-small here: {error}")
    pairs = list(read_aligned(text / "train.en", text / "train.de"))
    write_lines(tmp_path / "text.en", (source for source, _ in pairs[:100]))
    for number, name in enumerate(("valid", "test", "other")):
        write_lines(tmp_path / f"{name}.tsv", map("\t".join, pairs[100 + number : 130 : 3]))
    workflow = Workflow(tmp_path, CHECK, *STUDY)

    refused = workflow.run(overlay=SMALL + "pretrained: {own.en-de: {codes: {de: French}}}")
    assert "below its floor of 10" in refused.stdout
    assert not [*tmp_path.glob("work/runs/*/checkpoints")]

    result = workflow.run(overlay=SMALL)
    assert result.returncode == 0, result.stdout
    tables = tmp_path / "results/trial/tables"
    table = pd.read_csv(tables / "table-student.csv", index_col="model")
    assert table.loc["Teacher", ["sacrebleu", "sacrebleu (other)"]].min() > 10
    assert table["speedup"].notna().all()
    assert "is google-t5/t5-small, in int8, at commit" in (tables / "table-student.md").read_text()
    best = tmp_path / "results/trial/models/best"
    assert "learnt from `google-t5/t5-small@main`" in (best / "README.md").read_text()
    assert "▁die" in read_lines(best / "vocabulary.txt")  # only the teacher wrote German
    assert renewnat("translate", best, stdin=b"A dog runs.\n").stdout.count(b"\n") == 1
