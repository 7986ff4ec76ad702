"""Putting a model folder together."""

import shutil
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file

from renewnat.config.decoding import Decoding
from renewnat.config.plugins import base_model_origin
from renewnat.config.runs import Run
from renewnat.files import read_json, sha256, write_lines
from renewnat.runtime import model_folder
from renewnat.runtime.model_folder import FolderConfig, ModelConfig, TransformerConfig
from renewnat.runtime.shortlist import Shortlist
from renewnat.stages.data.segmented import add_codes
from renewnat.stages.evaluate.records import FOLDER_SCORES
from renewnat.stages.evaluate.systems import Trained
from renewnat.stages.package.card import write_card
from renewnat.stages.train.checkpoints import save_weights
from renewnat.text.segmenter import check_weights, subword_files, vocabulary_hash
from renewnat.text.vocabulary import Vocabulary

ROUNDING = 0.05  # a smaller loss of sacreBLEU counts as none


def package_with_card(
    trained: Trained,
    shortlist: Path,
    beam: int,
    credit: str | None,
    scores: Path,
    deployed: Path,
    output: Path,
    noise: Path | None = None,
    teachers_noise: Path | None = None,
    codes: Path | None = None,
) -> None:
    run, subwords, tuning = trained.run, trained.subwords, trained.tuning
    assert isinstance(run, Run)
    if trained.converted:
        package_transformer(run, trained.converted, shortlist, subwords, beam, output, tuning)
    else:
        assert trained.weights and tuning
        package(run, trained.weights, shortlist, subwords, tuning, output, trained.trigrams)
    if codes:
        _add_codes(codes, output, TransformerConfig if trained.converted else ModelConfig)

    record = read_json(scores)
    record["systems"] |= read_json(deployed / FOLDER_SCORES)["systems"]
    record["uses_shortlist"] = choose_shortlist(output, record["systems"])
    under_noise = {}
    for heading, file in (("This model", noise), ("Its teacher", teachers_noise)):
        if file:
            under_noise[heading] = _as_stored(read_json(file)["systems"])
    write_card(output, run, record, credit, under_noise)


def choose_shortlist(folder: Path, systems: dict[str, Any]) -> bool:
    """Makes it the model's default, if it costs nothing on the validation set."""
    if "native-shortlist" not in systems:
        return False
    cost = systems["native"]["valid_bleu"] - systems["native-shortlist"]["valid_bleu"]
    if cost >= ROUNDING:
        return False
    config = ModelConfig.load(folder)
    config.but(decoding=config.decoding.but(shortlist=True)).save(folder)
    return True


def _add_codes(codes: Path, folder: Path, kind: type[FolderConfig]) -> None:
    """The hash of the vocabulary covers them, in config.json and in the weights' file."""
    config = kind.load(folder)
    add_codes(codes, folder)
    tie, weights = {"vocabulary_hash": vocabulary_hash(folder)}, folder / model_folder.WEIGHTS_FILE
    checksums = dict(config.sha256)
    if weights.exists():
        save_weights(load_file(weights), weights, tie)
        checksums[weights.name] = sha256(weights)
    config.but(sha256=checksums, **tie).save(folder)


def _as_stored(systems: dict[str, Any]) -> dict[str, float]:
    """The scores of the system that changes least of its model folder's decoding."""
    return min(systems.values(), key=lambda system: len(system["decoding"]))["scores"]


def package(
    run: Run,
    weights: Path,
    shortlist: Path,
    subwords: Path,
    tuning: Path,
    output: Path,
    trigrams: Path | None = None,
) -> None:
    check_weights(weights, subwords)
    parts = {model_folder.WEIGHTS_FILE: weights, model_folder.SHORTLIST_FILE: shortlist}
    parts |= {model_folder.TRIGRAMS_FILE: trigrams} if trigrams else {}
    output.mkdir(parents=True, exist_ok=True)
    for name, file in parts.items():
        shutil.copyfile(file, output / name)
    architecture = run.architecture(len(Vocabulary.load(subwords)))
    _complete(output, run, subwords, architecture, Decoding(**read_json(tuning)["tuned"]), [*parts])


def package_transformer(
    run: Run,
    converted: Path,
    shortlist: Path,
    subwords: Path,
    beam: int,
    output: Path,
    tuning: Path | None = None,
) -> None:
    folder, vocabulary = output / model_folder.CTRANSLATE2_FOLDER, Vocabulary.load(subwords)
    shutil.copytree(converted, folder, ignore=shutil.ignore_patterns(".*"))
    lines = Shortlist.load(shortlist.read_bytes()).for_ctranslate2(vocabulary.symbols)
    write_lines(folder / "vmap.txt", lines)
    parts = [f"{folder.name}/{file.name}" for file in sorted(folder.iterdir())]
    tuned = read_json(tuning)["tuned"] if tuning else {}
    decoding = run.taught.but(beam=beam, engine="ctranslate2", **tuned)
    _complete(output, run, subwords, run.transformer(len(vocabulary)), decoding, parts)


def _complete(
    folder: Path, run: Run, subwords: Path, architecture: Any, decoding: Decoding, parts: list[str]
) -> None:
    """Adds the text processing and config.json."""
    for file in subword_files(subwords):
        shutil.copyfile(file, folder / file.name)
    text = run.direction.text.raw()
    FolderConfig(
        format_version=model_folder.FORMAT_VERSION,
        run=run.name,
        text=text,
        vocabulary_hash=vocabulary_hash(subwords),
        architecture=architecture,
        seal=model_folder.seal(text, architecture),
        decoding=decoding,
        sha256={name: sha256(folder / name) for name in parts},
        plugin=base_model_origin(run.base_model),
    ).save(folder)


def choose_best(models: list[Path], tunings: list[Path], output: Path) -> None:
    """Copy the model with the best validation score."""
    scores = [read_json(tuning)["valid_sacrebleu"] for tuning in tunings]
    shutil.copytree(models[scores.index(max(scores))], output)
