"""From a Hub name or a folder to a teacher that CTranslate2 runs. It needs envs/teacher.txt."""

import shutil
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from transformers import AutoTokenizer, MarianTokenizer

from renewnat.config.pretrained import OTHER_TEACHERS, PretrainedRun
from renewnat.errors import RenewNATError
from renewnat.files import write_json
from renewnat.stages.distill import hub
from renewnat.stages.distill.families import marks_for
from renewnat.stages.distill.pretrained import MARKS_FILE, ORIGIN_FILE, TOKENIZER_FOLDER

CTRANSLATE2_FILES = ["model.bin", "config.json", *hub.CTRANSLATE2_VOCABULARIES]
MARIAN_FILES = ["source.spm", "target.spm", "vocab.json"]
OTHER_VOCABULARIES = ["tokenizer.json", "sentencepiece.bpe.model", "spiece.model"]
CAUSES = {  # the first that fits counts
    GatedRepoError: "it is gated. Accept its terms on the Hub, and set HF_TOKEN.",
    RevisionNotFoundError: "it has no such revision. Give one of its branches, tags or commits.",
    RepositoryNotFoundError: "there is no such folder, and the Hub has no such public model. "
    "Check the name, or set HF_TOKEN for a private one.",
    RemoteEntryNotFoundError: f"it has no config.json. {OTHER_TEACHERS}",
    LocalEntryNotFoundError: "there is no such folder, and the Hub refuses it or is out of reach. "
    "Run this once where the Hub can be reached, or give a folder.",
}


class Converter(TransformersConverter):
    def load_tokenizer(self, *arguments: Any, **options: Any) -> Any:
        """Since transformers 5, M2M-100's vocabulary may leave out the languages that end it."""
        tokenizer = super().load_tokenizer(*arguments, **options)
        tokenizer.add_tokens([*getattr(tokenizer, "lang_token_to_id", ())], special_tokens=True)
        return tokenizer


def fetch(run: PretrainedRun, output: Path) -> None:
    try:
        _convert(run, output)
    except (RenewNATError, OSError, ValueError, HfHubHTTPError) as error:
        cause = next((text for kind, text in CAUSES.items() if isinstance(error, kind)), error)
        raise RenewNATError(
            f"{run.pretrained.model} cannot teach {run.direction.name}: {cause}"
        ) from error


def _convert(run: PretrainedRun, output: Path) -> None:
    """The languages are checked before the weights are downloaded."""
    given, text = run.pretrained, run.direction.text
    if given.folder and given.revision != "main":
        raise RenewNATError(
            f"it is a folder here, which has no revision {given.revision}. Leave `revision` out, "
            "or rename the folder if the Hub's model is meant."
        )
    folder = given.folder or hub.download_tokenizer(given.model, given.revision)
    tokenizer = _load_tokenizer(folder)
    marks = marks_for(tokenizer, text.source, text.target, given.codes)

    commit = None
    if not given.folder:
        hub.download_weights(given.model, folder)
        commit = folder.name
    _write_weights(folder, output)
    tokenizer.save_pretrained(output / TOKENIZER_FOLDER)
    write_json(output / MARKS_FILE, marks.model_dump())
    write_json(output / ORIGIN_FILE, {"hub_commit": commit})


def _load_tokenizer(folder: Path) -> Any:
    # OPUS-MT names its kind only in config.json, in whose place CTranslate2 writes its own.
    if (folder / "source.spm").exists():
        kind = MarianTokenizer
        missing = [name for name in MARIAN_FILES if not (folder / name).exists()]
    else:
        kind = AutoTokenizer
        missing = []
        # Without a vocabulary, transformers makes an empty tokenizer and says nothing.
        if not any((folder / name).exists() for name in OTHER_VOCABULARIES):
            missing = ["tokenizer"]
        elif (folder / "model.bin").exists() and not (folder / "tokenizer_config.json").exists():
            missing = ["tokenizer_config.json"]
    if missing:
        raise RenewNATError(
            f"it has no {missing[0]}. Save its tokenizer into the folder. {OTHER_TEACHERS}"
        )
    return kind.from_pretrained(folder)


def _write_weights(folder: Path, output: Path) -> None:
    if (folder / "model.bin").exists():  # CTranslate2's format already
        output.mkdir(parents=True, exist_ok=True)
        for pattern in CTRANSLATE2_FILES:
            for file in folder.glob(pattern):
                shutil.copyfile(file, output / file.name)
    elif any((folder / name).exists() for name in hub.WEIGHTS):
        Converter(str(folder)).convert(output, None, "int8", force=True)
    else:
        raise RenewNATError(
            f"it has no model.safetensors, pytorch_model.bin or model.bin. {OTHER_TEACHERS}"
        )
