"""What `renewnat run` tells, and a Transformer's model folder."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import MINIATURE, Workflow, renewnat, wait_for

from renewnat import RenewNATError, Translator
from renewnat.files import read_json, read_lines, write_lines
from renewnat.stages.train.checkpoints import newest_update

RUN = "run", "--configfile", MINIATURE
TEACHER, STUDENT = "generated.de-en.teacher", "generated.de-en.glat-renewnat.N3-K1.seed1"


@pytest.fixture
def copy(miniature, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(miniature.folder, tmp_path / "moved", symlinks=True))
    return Workflow(Path.cwd())


def test_a_log_has_a_line_a_job_and_ends_with_where_things_are(copy):
    (edition,) = copy.folder.glob("work/editions/*")
    (edition / "tables/table1.md").unlink()
    (edition / "tables/summary.csv").unlink()  # as in a new study
    *lines, table, report, command = renewnat(*RUN).stderr.decode().splitlines()
    jobs = [re.fullmatch(r"\[\d/5\] (.*) \(\d+ s\)", line)[1] for line in lines[-5:]]
    assert jobs == ["write_table1", "account", "write_report", "publish all", "all"]
    assert Path(table.split()[-1]).name == "table1.md" and Path(report.split()[-1]).exists()
    assert renewnat(*command.split()[3:5], stdin=b"Ein Hund rennt.").stdout.strip()
    assert b"Nothing to be done" in renewnat(*RUN).stderr
    (copy.results / "report.html").unlink()
    assert b"localrule publish:" in renewnat(*RUN, "--full-output").stderr


def test_a_failure_ends_with_its_cause(copy):
    result = renewnat(*RUN, "--config", "presets={tiny: {teacher: {min_bleu: 99}}}")
    last = result.stderr.decode().splitlines()[-1]
    assert result.returncode == 1 and re.match("Failed: approve_teacher.*its floor of 99", last)
    assert b"RuleException" not in result.stderr


def test_a_terminal_shows_the_training_and_ctrl_c_saves_it(copy):
    endless = "presets={tiny: {nat: {training: {updates: 99999, validate_every: 99999}}}}"
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    command = [Path(sys.executable).with_name("renewnat"), *RUN, "--config", endless]
    command += ["--cores=1", f"results/miniature/models/{STUDENT}"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "150"}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's & would pass on "ignore"
    process = subprocess.Popen(command, stderr=theirs, env=environment, start_new_session=True)
    screen = bytearray()

    def shown(pattern):
        with suppress(BlockingIOError):
            screen.extend(os.read(ours, 65536))
        return re.search(pattern, screen)

    try:
        wait_for(lambda: shown(rb"running +[1-9]\d* / 99,999 .* \d+ h \d\d min"), process)
    finally:
        os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130 and shown(rb"Stopped\. The same command goes on")
    assert shown(rb"Train +0 / 2 +1 running")
    newest = max(copy.folder.glob("work/runs/*/checkpoints"), key=os.path.getmtime)
    assert 0 < newest_update(newest) < 99999 and not (newest.parent / "trained.json").exists()


def test_a_run_that_is_finished_early_gives_its_tables_with_no_further_update(copy):
    endless = "presets={tiny: {nat: {training: {updates: 99999, validate_every: 20}}}}"
    variants = "tables={early: {rows: [teacher, glat], baseline: teacher}}"
    study = *RUN, "--config", endless, variants, "--", "table-early"
    command = [Path(sys.executable).with_name("renewnat"), *study]
    before = set(copy.folder.glob("work/runs/*"))
    process = subprocess.Popen(command, stderr=subprocess.PIPE)
    (run,) = wait_for(lambda: set(copy.folder.glob("work/runs/*")) - before, process)
    wait_for(lambda: newest_update(run / "checkpoints") >= 40, process)

    asked = renewnat("finish", run.name.rpartition("-")[0]).stdout.decode()
    assert "That is final" in asked and "results/miniature." in asked and "goes on" in asked
    assert process.wait() == 0, process.stderr.read()
    taken = newest_update(run / "checkpoints")
    table = (copy.results / "tables/table-early.md").read_text()
    assert re.search(rf"GLAT +\| +{taken:,} \|", table)
    assert f"GLAT was finished after {taken:,} of 99,999 updates." in table
    assert re.search(rf"finished early +{taken:,} / 99,999", renewnat("status").stdout.decode())
    assert f"finished at update {taken:,}" in renewnat("plan", *study[1:]).stdout.decode()
    assert b"finished already" in renewnat("finish", run.name).stderr


def test_plan_gives_gpu_hours_by_each_models_arithmetic_and_the_tables_that_pull_it_in():
    site = "gpus={per_job: 4, total: 32}", "cluster={partition: p}", "directions=[wmt16.en-ro]"
    output = renewnat("plan", "--configfile=configs/paper.yaml", "--config", *site).stdout.decode()
    assert re.search(r"^wmt14\.de-en\.teacher .* table4, figure2$", output, re.M)
    hours = dict(re.findall(r"^wmt16\.en-ro\.(\S+)\.N6\.seed1 .* new +([\d.]+) ", output, re.M))
    assert float(hours["vanilla"]) < float(hours["glat"]) < float(hours["glat_dslp"]) / 1.5
    found = re.search(r"roughly ([\d,.]+) GPU hours: at least ([\d.]+) days on 32 GPUs", output)
    assert float(found[2]) >= float(found[1].replace(",", "")) / 32 / 24 - 0.05


def test_plan_takes_targets_and_estimates_hours():
    def planned(*arguments):
        return renewnat("plan", *arguments).stdout.decode()

    output = planned("results/demo/models/generated.de-en.glat.N6.seed1")
    assert re.findall(r"^generated\.de-en\.(\S+)", output, re.M) == ["teacher", "glat.N6.seed1"]
    assert re.search(r"at least [\d.]+ minutes with --cores 3\.", planned("--cores", "3"))
    assert ".raw." in (raw := planned("results/demo/tables/table5.md")) and "teacher" not in raw
    hours = re.search(
        r"roughly ([\d,]+)", planned("--configfile=configs/wmt16.yaml", "-C=device=cuda")
    )
    assert int(hours[1].replace(",", "")) > 10


def test_a_transformers_folder_translates_like_the_scored_one(miniature):
    folder = miniature.results / "models" / TEACHER
    sources = [*read_lines(next(miniature.folder.glob("work/corpora/*/text/test.de")))]
    scored = [*read_lines(miniature.results / "translations" / TEACHER / "beam.txt")]
    for options in ({}, {"shortlist": True, "workers": 2}):
        found = Translator.load(folder, **options).translate(sources)
        assert sum(map(str.__eq__, found, scored)) > 0.8 * len(scored)  # int8, and they were fp32
    greedy = renewnat("translate", folder, "--beam=1", stdin=sources[0].encode()).stdout.decode()
    assert [greedy.strip()] == Translator.load(folder).translate(sources[:1], beam=1)
    with pytest.raises(RenewNATError, match="A Transformer takes only"):
        Translator.load(folder).translate(sources, alpha=0.5)
    assert b"no draft to explain" in renewnat("translate", folder, "--explain", stdin=b"a").stderr


def test_a_length_penalty_lengthens_a_transformers_translations(miniature):
    translator = Translator.load(miniature.results / "models" / TEACHER).using(beam=8)
    sources = [*read_lines(next(miniature.folder.glob("work/corpora/*/text/test.de")))]
    short, long = (translator.using(length_penalty=each).translate(sources) for each in (0, 10))
    assert len("".join(short)) < len("".join(long))


@pytest.mark.parametrize("beam", [1, 4])
def test_a_transformers_confidence_does_not_depend_on_its_length_penalty(miniature, beam):
    translator = Translator.load(miniature.results / "models" / TEACHER).using(beam=beam)
    sources = [*read_lines(next(miniature.folder.glob("work/corpora/*/text/test.de")))]
    found = (translator.using(length_penalty=each).translate_scored(sources) for each in (0, 1.5))
    alike = [
        pair for pair in zip(*found, strict=True) if pair[0].translation == pair[1].translation
    ]
    assert alike and all(0 < one.confidence < 1 for one, _ in alike)
    assert all(one.confidence == pytest.approx(other.confidence, abs=0.01) for one, other in alike)


def test_every_model_has_a_card_with_its_scores_and_terms(miniature):
    for folder in (miniature.results / "models").iterdir():
        card, run = (folder / "README.md").read_text(), read_json(folder / "config.json")["run"]
        for name, each in read_json(miniature.results / f"scores/runs/{run}.json")[
            "systems"
        ].items():
            assert re.search(rf"\| `{name}` .* {each['bleu']:.2f} \|", card)
        assert "small grammar" in card and "A trigram model" not in card


def test_two_models_are_timed_against_each_other(miniature, tmp_path, monkeypatch):
    from renewnat.cli.bench import against

    monkeypatch.setattr(against, "USES", {"one at a time": ((1,), 2), "bulk": ((4,), 8)})
    models = [miniature.results / "models" / name for name in (STUDENT, TEACHER)]
    write_lines(tmp_path / "in", ["Ein Hund rennt.", "", "Die Katze schläft."])
    rows = json.loads(json.dumps([*against.race(*models, tmp_path / "in", cores=2, rounds=3)]))
    assert [(row["model"], row["batch"]) for row in rows] == [
        (str(model), batch) for batch in (1, 4) for model in models
    ]
    assert [row["beam"] for row in rows] == [None, 1, None, 1]  # though its folder stores 5
    assert all(row["threads"] * row["workers"] <= 2 for row in rows)
    assert rows[1]["ratio"] == [1, 1, 1] and 0 < rows[0]["ratio"][0] <= rows[0]["ratio"][2]
    assert len(against.as_table(rows).splitlines()) == 6
    assert b"needs --against and --input" in renewnat("bench", models[0]).stderr
