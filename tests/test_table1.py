import pandas as pd
import pytest
from helpers import study_with

from renewnat.files import write_json
from renewnat.report import table1


def write_study(folder, overlay, hardware="A CPU"):
    """Each system scores 10 x its seed, and takes 100 ms (AT), 10 ms (torch) or 4 ms (onnx)."""
    study, scores, timings = study_with(overlay), [], []
    latencies = {direction: [] for direction in study.config.directions}
    for run in study.runs.values():
        names = ["onnx", "onnx-npd", "torch", "torch-npd"] if run.role == "nat" else ["beam"]
        measured = dict.fromkeys(["bleu", "chrf", "repetition"], 10.0 * run.seed)
        measured |= {"tokenized_bleu": 10.0 * run.seed + 1, "signature": "a|b"}
        scores.append(folder / f"{run.name}.json")
        content = {
            "name": run.name,
            "run": run.model_dump(),
            "systems": dict.fromkeys(names, measured),
        }
        write_json(scores[-1], content | {"decoding": study.config.decoding.model_dump()})
        milliseconds = {"beam": 100, "torch": 10, "onnx": 4}
        latencies[run.direction.name] += [
            {"run": run.name, "system": name, "mean_ms": milliseconds[name.removesuffix("-npd")]}
            for name in names
            if run.seed == 1
        ]
    for direction, measured in latencies.items():
        timings.append(folder / f"{direction}.json")
        write_json(timings[-1], {"hardware": hardware, "sentences": 5, "latencies": measured})
    table1.write(scores, timings, folder)


def rows(file):
    lines = [line for line in file.read_text().splitlines() if line.startswith("|")]
    cells = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    return {name: values for name, *values in cells[2:]}


def test_it_has_the_papers_own_rows_and_npd_for_the_base_models(tmp_path):
    write_study(tmp_path, "study: demo")
    measured = rows(tmp_path / "table1.md")
    published = pd.read_csv(tmp_path / "table1-published.csv")
    own = published.loc[published["published_by"] == "RenewNAT paper", "model"]
    assert len(own) == 10 and set(own) < set(measured)
    assert "GLAT w/ NPD (m=5)" in measured and len(measured) == 14
    assert measured["GLAT + RenewNAT"] == ["1", "11.00", "10.00", "10.0x", "25.0x"]
    assert measured["Transformer w/ KD"] == ["T", "11.00", "10.00", "1.0x", "-"]


def test_published_numbers_stay_in_their_own_labelled_table(tmp_path):
    write_study(tmp_path, "study: demo")
    assert rows(tmp_path / "table1-published.md")["GLAT + RenewNAT"][2] == "25.75"
    for suffix in ("md", "tex", "csv"):
        assert "published" in (tmp_path / f"table1-published.{suffix}").read_text()
        assert "25.75" not in (tmp_path / f"table1.{suffix}").read_text()
        assert "generated" in (tmp_path / f"table1.{suffix}").read_text()


def test_seeds_are_averaged_and_directions_stand_side_by_side(tmp_path):
    write_study(tmp_path, "{seeds: [1, 2], directions: [multi30k.de-en, multi30k.en-de]}")
    scores = ["16.00 ± 7.07", "15.00 ± 7.07"]
    assert rows(tmp_path / "table1.md")["GLAT"] == ["1", *scores, *scores, "10.0x", "25.0x"]
    assert "generated" not in (tmp_path / "table1.md").read_text()
    assert pd.read_csv(tmp_path / "table1.csv")["sacrebleu"].iloc[-1] == pytest.approx(15)


def test_text_stays_text(tmp_path):
    write_study(tmp_path, "study: demo", hardware=r"R&D_1 100% <b> \x")
    assert r"R\&D\_1 100\% \textless{}b\textgreater{} \textbackslash{}x" in (
        (tmp_path / "table1.tex").read_text()
    )
    assert r"R\&D\_1 100% \<b\> \\x" in (tmp_path / "table1.md").read_text()
