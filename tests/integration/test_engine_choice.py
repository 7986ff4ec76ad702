"""Which engine a model gets, and how the native one behaves inside a program."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from itertools import count
from threading import Event
from unittest.mock import Mock

import pytest
from helpers import ROOT, example, make_model_folder

from renewnat import RenewNATError, Translator
from renewnat.config.plugins import load_all
from renewnat.files import read_lines
from renewnat.runtime import loading, machine, native_engine
from renewnat.runtime.explain import explained
from renewnat.stages.package.packaging import choose_shortlist

STUDENT = ROOT / "results/reference/student/model"


def engine_of(*arguments, **options):
    return Translator.load(*arguments, **options).decoding.engine


def test_a_cpu_gets_native_and_a_gpu_torch(model_folder, monkeypatch):
    assert engine_of(model_folder, device="cpu") == "native"
    monkeypatch.setattr(loading, "_has_gpu", lambda: True)
    assert engine_of(model_folder) == "torch"
    assert engine_of(model_folder, device="cpu") == engine_of(model_folder, "native") == "native"
    with pytest.raises(RenewNATError, match="native engine runs on the CPU"):
        Translator.load(model_folder, "native", device="cuda")


@pytest.mark.parametrize("engine", [None, "native", "torch"])
def test_a_model_without_its_weights_is_told_to_put_them_back(model_folder, tmp_path, engine):
    for number, model in enumerate([model_folder, ROOT / "tests/fixtures/v1/model"]):
        folder = shutil.copytree(model, tmp_path / str(number))
        (folder / "model.safetensors").unlink()
        with pytest.raises(RenewNATError, match=r"model\.safetensors is missing. Put it back"):
            Translator.load(folder, engine)


def test_a_plugins_own_network_falls_back_to_torch_and_ours_stays_native(subwords, tmp_path):
    plugin = tmp_path / "neighbours.py"
    plugin.write_text(example("py", 1) + 'BASE_MODELS["plain"] = BaseModel("Plain", glances=False)')
    load_all([plugin])
    for name in ("neighbours", "plain"):
        (tmp_path / name).mkdir()
        make_model_folder(tmp_path / name, subwords, name)
    assert engine_of(tmp_path / "plain/model", device="cpu") == "native"
    assert engine_of(tmp_path / "neighbours/model", device="cpu") == "torch"
    with pytest.raises(RenewNATError, match="cannot run neighbours:Neighbours"):
        Translator.load(tmp_path / "neighbours/model", "native")


@pytest.mark.parametrize(("valid_bleu", "is_free"), [(40.2, True), (39.98, True), (39.9, False)])
def test_a_shortlist_is_natives_default_if_it_costs_nothing_on_validation(
    model_folder, tmp_path, valid_bleu, is_free
):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    systems = {"native": {"valid_bleu": 40}, "native-shortlist": {"valid_bleu": valid_bleu}}
    choose_shortlist(folder, systems)
    assert Translator.load(folder, "native").decoding.shortlist == is_free
    assert not Translator.load(folder, "native", shortlist=False).decoding.shortlist
    assert not Translator.load(folder, "torch").decoding.shortlist


@pytest.mark.parametrize("shortlist", [False, True])
def test_a_line_is_the_same_alone_in_bulk_and_explained(text, shortlist):
    lines = [*read_lines(text / "train.de")][:100]
    translator = Translator.load(STUDENT, "native", shortlist=shortlist)
    alone = [translator.translate([line])[0] for line in lines]
    assert translator.translate(lines) == translator.translate(lines, batch_size=1) == alone
    assert [line.translation for line, _ in explained(translator, lines, 7)] == alone


@pytest.mark.parametrize(
    ("given", "sentences", "workers"),
    [({}, 31, 1), ({}, 32, 4), ({}, 999, 6), ({"threads": 1}, 999, 1), ({"workers": 2}, 999, 2)],
)
def test_long_input_takes_every_core_unless_told_otherwise(
    model_folder, monkeypatch, given, sentences, workers
):
    monkeypatch.setattr(machine, "cores", lambda: 6)
    monkeypatch.setattr(native_engine.compiled, "Allowance", lambda *cores: cores[:2])
    assert Translator.load(model_folder, "native", **given).engine.allowance(sentences) == (
        workers,
        1,
    )


def test_the_lines_before_a_bad_block_still_come_out(model_folder):
    def lines():
        yield from ["Hund"] * 64
        raise RenewNATError("a bad line")

    seen = count()
    with pytest.raises(RenewNATError, match="a bad line"):
        for _ in Translator.load(model_folder, "native", workers=2).stream(lines(), batch_size=1):
            next(seen)
    assert next(seen) == 64


def test_by_default_a_stream_answers_a_block_before_it_reads_the_next_and_can_be_closed(
    model_folder,
):
    lines = (f"Hund {number}" for number in count())
    with closing(Translator.load(model_folder, "native").stream(lines, batch_size=1)) as stream:
        next(stream)
    assert next(lines) == "Hund 32"


def test_a_translator_can_be_sent_to_another_process(model_folder):
    translator, lines = Translator.load(model_folder, "native").using(alpha=1), ["Ein Hund rennt."]
    assert pickle.loads(pickle.dumps(translator)).translate(lines) == translator.translate(lines)


def test_a_module_that_does_not_load_falls_back_to_torch(model_folder, monkeypatch):
    monkeypatch.setattr(loading, "import_module", Mock(side_effect=ImportError("no GLIBCXX")))
    assert engine_of(model_folder, device="cpu") == "torch"
    with pytest.raises(RenewNATError, match=r"does not load \(no GLIBCXX\)"):
        Translator.load(model_folder, "native")


def test_once_its_caller_has_gone_a_block_takes_no_further_step(model_folder, monkeypatch):
    """Many short calls, none of which lasts long enough to ask by itself."""
    translator, calls = Translator.load(model_folder, "native").using(length_beam=2), count()
    encode, interrupted = translator.engine.encode, Event()

    def counted(*arguments):
        next(calls)
        interrupted.set()
        machine._ABANDONED.get().wait()
        return encode(*arguments)

    def lines():
        yield from ["Hund"] * 32
        interrupted.wait()
        raise KeyboardInterrupt

    monkeypatch.setattr(translator.engine, "encode", counted)
    with pytest.raises(KeyboardInterrupt):
        translator.translate(lines(), batch_size=1)
    assert next(calls) == 1


LATE = """
import sys, threading
from renewnat import Translator

translator = Translator.load(sys.argv[1], "native")
def work():
    threading.main_thread().join()
    print(len(translator.translate(["Hund"] * 70, batch_size=1)))
threading.Thread(target=work).start()
"""


def test_a_thread_translates_long_input_after_the_main_thread_has_ended(model_folder):
    assert subprocess.check_output([sys.executable, "-c", LATE, model_folder]) == b"70\n"


# One call that would take a quarter of an hour or more, and says when it is under way.
ENDLESS = """
import sys, threading
from renewnat import Translator
from renewnat.runtime import native_engine

model, workers, lines, where = sys.argv[1:]
under_way, ask, asked = threading.Event(), native_engine.stop_if_abandoned, iter(range(10**9))
native_engine.stop_if_abandoned = lambda: (ask(), next(asked) > 3 and under_way.set())
translator = Translator.load(model, "native", workers=int(workers)).using(alpha=1, passes=100)
engine_translate = translator.engine.translate
translator.engine.translate = lambda sources, how: engine_translate(sources * 500, how)
work = lambda: translator.translate(["Die Katze schläft heute. " * 4] * int(lines))
if where != "main":
    if where == "daemon by steps":
        translator = translator.using(length_beam=5)
    threading.Thread(target=work, daemon=True).start()
    under_way.wait()
else:
    threading.Thread(target=lambda: (under_way.wait(), print(flush=True)), daemon=True).start()
    work()
"""


@pytest.mark.parametrize(("workers", "lines"), [(1, 1000), (2, 1000), (2, 2100)])
def test_ctrl_c_stops_a_long_call(model_folder, workers, lines):
    command = [sys.executable, "-c", ENDLESS, model_folder, str(workers), str(lines), "main"]

    def heeding():  # a test run that was started in the background ignores it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, preexec_fn=heeding, **pipes) as process:
        try:
            assert process.stdout.readline()
            os.kill(process.pid, signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


@pytest.mark.parametrize("where", ["daemon", "daemon by steps"])
def test_a_program_exits_cleanly_while_its_daemon_thread_translates(model_folder, where):
    command = [sys.executable, "-c", ENDLESS, model_folder, "2", "1000", where]
    result = subprocess.run(command, capture_output=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, b"")
