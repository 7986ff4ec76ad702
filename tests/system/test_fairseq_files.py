"""A data-bin and a checkpoint that fairseq's own commands have made."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import CHECK, ROOT, Workflow, renewnat, study_with
from sacremoses import MosesTokenizer
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from renewnat.config.corpus import Generator
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines
from renewnat.stages.data.generate import generate
from renewnat.stages.data.sources.data_bin import data_bin_pairs

STUDY = """
directions: [theirs.de-en]
corpora:
  theirs: {languages: [de, en], data_bin: data-bin, preset: tiny, max_length: 64}
pretrained:
  theirs.de-en: {model: checkpoints/checkpoint_last.pt}
decoding: {ranker: teacher}
artifacts: {table4: null}
"""
PREPROCESS = "preprocess -s de -t en --trainpref train --validpref valid --testpref test"
TRAIN = """train data-bin --arch transformer_iwslt_de_en --share-decoder-input-output-embed
    --encoder-layers 1 --decoder-layers 1 --encoder-embed-dim 48 --decoder-embed-dim 48
    --encoder-ffn-embed-dim 96 --decoder-ffn-embed-dim 96 --dropout 0 --optimizer adam --lr 0.01
    --lr-scheduler inverse_sqrt --warmup-updates 40 --max-tokens 800 --max-update 300
    --no-epoch-checkpoints --num-workers 0 --cpu"""
TEACHER = "theirs.de-en.teacher"


@pytest.fixture(scope="module")
def theirs(tmp_path_factory, fairseq_packages):
    """A researcher's folder. Each language has its own dictionary, as in fairseq's IWSLT recipe."""
    folder = tmp_path_factory.mktemp("theirs")
    generate(Generator(seed=1, train=2000, valid=20, test=100), folder / "raw")
    tokens = {}
    for file in (folder / "raw").iterdir():
        tokens[file.name] = [
            MosesTokenizer().tokenize(s, return_str=True) for s in read_lines(file)
        ]
    with (folder / "code").open("w") as codes:
        learn_bpe(tokens["train.de"] + tokens["train.en"], codes, 400)
    with (folder / "code").open() as codes:
        bpe = BPE(codes)
    for name, lines in tokens.items():
        write_lines(folder / name, map(bpe.process_line, lines))

    def fairseq(arguments):
        command = [sys.executable, ROOT / "tests/support/fairseq_tools.py", *arguments.split()]
        variables = os.environ | {"PYTHONPATH": str(fairseq_packages), "OMP_NUM_THREADS": "1"}
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    fairseq(f"{PREPROCESS} --destdir data-bin")
    fairseq(f"{PREPROCESS} --destdir cached --joined-dictionary --dataset-impl cached")
    fairseq(TRAIN)
    printed = fairseq("generate data-bin --path checkpoints/checkpoint_last.pt --beam 5 --cpu")
    found = (line[2:].split("\t") for line in printed.splitlines() if line.startswith("H-"))
    write_lines(folder / "generated.en", (s for *_, s in sorted(found, key=lambda f: int(f[0]))))
    return folder


@pytest.fixture(scope="module")
def taught(theirs):
    workflow = Workflow(theirs, CHECK[0])
    result = workflow.run("--max-threads", "1", overlay=STUDY)
    assert result.returncode == 0, result.stdout
    return workflow


@pytest.mark.parametrize("folder", ["data-bin", "cached"])
def test_a_data_bin_reads_as_the_text_that_it_was_made_from(theirs, folder):
    text = [*zip(read_lines(theirs / "train.de"), read_lines(theirs / "train.en"), strict=True)]
    assert [*data_bin_pairs(theirs / folder / "train", ("de", "en"))] == text
    assert [*data_bin_pairs(theirs / folder / "train", ("en", "de"))] == [p[::-1] for p in text]


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("train.de-en.en.bin", lambda content: content[:-100], "size that its index says"),
        ("train.de-en.de.idx", lambda content: content[:40], "is damaged"),
        ("dict.en.txt", lambda content: content[: content.index(b"\n", 200)], "not made with the"),
        ("dict.en.txt", lambda content: b"word\n" + content, "line 1: 'word' is not a subword"),
    ],
    ids=["cut ids", "cut index", "another dictionary", "no counts"],
)
def test_a_damaged_data_bin_is_refused_with_its_cause(theirs, tmp_path, file, change, message):
    copy = shutil.copytree(theirs / "data-bin", tmp_path / "copy")
    (copy / file).write_bytes(change((copy / file).read_bytes()))
    with pytest.raises(RenewNATError, match=message):
        list(data_bin_pairs(copy / "train", ("de", "en")))


def test_the_teacher_translates_as_fairseq_generate_does(taught, theirs):
    ours = [*read_lines(taught.results / f"translations/{TEACHER}/pieces/beam.txt")]
    expected = [*read_lines(theirs / "generated.en")]
    same = sum(one == other for one, other in zip(ours, expected, strict=True))
    print(f"{same} of {len(ours)} lines are equal.")
    assert same >= 0.95 * len(ours) and len(set(ours)) > 90


def test_the_teacher_distils_ranks_and_is_the_reference_for_speed(taught, theirs):
    table = pd.read_csv(taught.results / "tables/table1.csv").set_index("model")
    assert table["speedup"]["Pretrained teacher"] == 1 and table["speedup"].notna().all()
    assert "GLAT w/ NPD (m=5, ranked by the teacher)" in table.index
    assert "in fairseq's beam search" in (taught.results / "tables/table1.md").read_text()
    (timed, *_) = read_json(taught.results / "scores/timing/theirs.de-en.json")["latencies"]
    assert timed["run"] == TEACHER and timed["bleu"] > 10
    student = read_json(taught.results / "scores/runs/theirs.de-en.glat.N2.seed1.json")
    assert student["distillation"]["distilled"] > 1900


def test_codes_are_needed_only_for_raw_text_and_adding_them_trains_nothing(taught, tmp_path):
    refused = renewnat("translate", taught.results / "models/best", stdin=b"Der Hund rennt.\n")
    assert refused.returncode and b"has no BPE codes" in refused.stderr
    copy = Workflow(shutil.copytree(taught.folder, tmp_path / "copy", symlinks=True), CHECK[0])
    result = copy.run("best", overlay=STUDY.replace("preset: tiny", "preset: tiny, codes: code"))
    assert result.returncode == 0 and "rule train" not in result.stdout, result.stdout
    done = renewnat("translate", copy.results / "models/best", stdin=b"Der Hund rennt.\n")
    assert done.returncode == 0 and done.stdout.strip() and b"@@ " not in done.stdout


def test_beside_distilled_text_a_checkpoint_ranks_takes_a_rule_and_distils_nothing(
    taught, tmp_path
):
    copy = Workflow(shutil.copytree(taught.folder, tmp_path / "copy", symlinks=True), CHECK[0])
    more = """
distilled: {theirs.de-en: {data_bin: data-bin}}
variants:
  ruled: {like: teacher, decoding: {rule: remove_repeats}}
  ranked: {like: glat, decoding: {length_beam: 3, ranker: teacher}}
tables: {own: {rows: [teacher, ruled, ranked], baseline: teacher}}
"""
    result = copy.run("table-own", overlay=STUDY + more)
    assert result.returncode == 0 and "rule distill_shard" not in result.stdout, result.stdout
    table = pd.read_csv(copy.results / "tables/table-own.csv", index_col="model")
    assert table["sacrebleu"].notna().all() and table["repetition"]["ruled"] == 0
    assert (
        read_json(copy.results / "scores/runs/theirs.de-en.glat.N2.seed1.json")["teacher"] is None
    )


def test_a_data_bin_is_also_distilled_text(theirs, tmp_path):
    shutil.copytree(theirs / "data-bin", tmp_path / "data-bin")
    study = STUDY.partition("pretrained:")[0] + "distilled: {theirs.de-en: {data_bin: data-bin}}\n"
    result = Workflow(tmp_path, *CHECK).run("table4", overlay=study)
    assert result.returncode == 0, result.stdout
    (pieces,) = tmp_path.glob("work/datasets/*.distilled-*/pieces/train.en")
    assert pieces.read_text() == (theirs / "train.en").read_text()
    with pytest.raises(RenewNATError, match="has only distilled pairs"):
        study_with(study.replace("data-bin", str(tmp_path / "data-bin")))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("data-bin,", "nowhere,", "nowhere is no folder"),
        ("data-bin,", "checkpoints,", "has no train set in fairseq's binary format"),
        ("checkpoint_last", "gone", "cannot read checkpoints/gone.pt"),
        ("last.pt}", "last.pt, dictionaries: raw}", "dictionaries: cannot read raw/dict.de.txt"),
        ("data_bin: data-bin", "train: {files: [raw/train.de, raw/train.en]}", "its own subwords"),
    ],
)
def test_a_wrong_path_is_named_before_any_job(theirs, monkeypatch, old, new, message):
    monkeypatch.chdir(theirs)
    with pytest.raises(RenewNATError, match=message):
        study_with(STUDY.replace(old, new))
