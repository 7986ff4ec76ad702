"""A Transformer that the user trained with fairseq: converting it, and running it for timing."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from renewnat.config.data_bin import dictionary
from renewnat.config.pretrained import PretrainedRun
from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json
from renewnat.runtime.lines import Unscored
from renewnat.runtime.search import Sentence
from renewnat.stages.data.sources.data_bin import subwords_in, symbols
from renewnat.stages.distill.checkpoint import read_checkpoint
from renewnat.stages.distill.pretrained import ORIGIN_FILE
from renewnat.stages.train.in_fairseq import flags
from renewnat.stages.train.in_fairseq.transformer import BeamSearch, build, to_ctranslate2
from renewnat.text.segmenter import Segmenter
from renewnat.text.vocabulary import Vocabulary

# In the converted model's folder, a copy for fairseq, so that the user's files may move or change.
COPY, FLAGS_FILE, WEIGHTS_FILE = "fairseq", "flags.json", "weights.safetensors"


def convert(run: PretrainedRun, subwords: Path, output: Path) -> None:
    try:
        _convert(run, subwords, output)
    except RenewNATError as error:
        cannot = f"{run.pretrained.model} cannot teach {run.direction.name}"
        raise RenewNATError(f"{cannot}: {error}") from error


def _convert(run: PretrainedRun, subwords: Path, output: Path) -> None:
    settings, task, weights = read_checkpoint(Path(run.pretrained.model).expanduser())
    source, target = run.direction.text.languages
    learnt = task.get("source_lang"), task.get("target_lang")
    if all(learnt) and learnt != (source, target):
        raise RenewNATError(f"it translates {learnt[0]}-{learnt[1]}.")

    positions = min(settings.get(f"max_{side}_positions", 1024) for side in ("source", "target"))
    if positions < run.direction.max_length + 2:
        raise RenewNATError(
            f"it has {positions} positions. Set the corpus's max_length to {positions - 2}."
        )

    assert run.pretrained.dictionaries
    given = run.pretrained.dictionaries.expanduser()
    for language, stack in ((source, "encoder"), (target, "decoder")):
        file = dictionary(given, language)
        if len(symbols(file)) != len(weights.get(f"{stack}.embed_tokens.weight", ())):
            raise RenewNATError(
                f"it was not trained with {file}. Give the folder with its dict.{language}.txt "
                "under `dictionaries`."
            )
    if unknown := {*subwords_in(dictionary(given, target))} - {*Vocabulary.load(subwords).symbols}:
        raise RenewNATError(
            f"it writes {len(unknown):,} subwords that the corpus lacks, such as {min(unknown)!r}. "
            "If both have the same BPE, give a dictionary with them under `segmented.dictionary`."
        )

    chosen = {name.replace("_", "-"): value for name, value in settings.items()}
    chosen |= {"arch": "transformer", "source-lang": source, "target-lang": target}
    _, model = build(flags.parse(given, chosen))
    try:
        model.load_state_dict(weights)  # fairseq renames the weights of its older versions here
        weights = {name: each.clone() for name, each in model.state_dict().items()}
        to_ctranslate2(flags.parse(given, chosen), weights, output)
    except (RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split())[:300]
        raise RenewNATError(f"it is no plain Transformer that CTranslate2 runs: {cause}") from error

    write_json(output / ORIGIN_FILE, {"hub_commit": None})
    write_json(output / COPY / FLAGS_FILE, chosen)
    save_file(weights, output / COPY / WEIGHTS_FILE)
    for language in (source, target):
        shutil.copyfile(dictionary(given, language), dictionary(output / COPY, language))


def search(
    converted: Path, segmenter: Segmenter, beam: int, longest: int, device: torch.device
) -> Unscored:
    """fairseq's own generator, from the corpus's ids to the corpus's ids."""
    copy = converted / COPY
    task, model = build(flags.parse(copy, read_json(copy / FLAGS_FILE)))
    model.load_state_dict(load_file(copy / WEIGHTS_FILE))
    generate = BeamSearch(task, model, device, beam=beam, max_len_b=longest)
    its_ids = [*map(task.source_dictionary.index, segmenter.vocabulary.symbols)]
    our_ids = segmenter.vocabulary.ids(task.target_dictionary.symbols)

    def translate(sources: Sequence[Sentence]) -> list[Sentence]:
        found = generate([[its_ids[id_] for id_ in source] for source in sources])
        return [[our_ids[id_] for id_ in ids] for ids in found]

    return translate
