"""From a Hub name or a folder to a teacher that CTranslate2 runs. It needs envs/teacher.txt."""

import shutil
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)
from transformers import AutoTokenizer, MarianTokenizer

from renewnat.config.pretrained import Pretrained, PretrainedRun
from renewnat.distill.families import marks_for
from renewnat.distill.pretrained import MARKS_FILE, ORIGIN_FILE, TOKENIZER_FOLDER
from renewnat.errors import RenewNATError
from renewnat.files import write_json

CONVERTED = ["model.bin", "config.json", "*vocabulary.*"]
CAUSES = {  # the first that fits counts
    GatedRepoError: "it is gated. Accept its terms on the Hub, and set HF_TOKEN.",
    RevisionNotFoundError: "it has no such revision.",
    RepositoryNotFoundError: "there is no such folder, and the Hub has no such public model.",
    LocalEntryNotFoundError: "there is no such folder, and the Hub refuses it or is out of reach.",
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
    name, commit = str(given.folder or given.model), None
    if not given.folder:
        commit = Path(hf_hub_download(name, "config.json", revision=given.revision)).parent.name
    elif not (given.folder / "tokenizer_config.json").exists():
        raise RenewNATError("it has no tokenizer_config.json. Save its tokenizer into the folder.")
    # OPUS-MT names its kind only in config.json, in whose place CTranslate2 writes its own.
    is_marian = given.folder and (given.folder / "source.spm").exists()
    tokenizer = (MarianTokenizer if is_marian else AutoTokenizer).from_pretrained(
        name, revision=commit
    )
    marks = marks_for(tokenizer, text.source, text.target, given.codes)

    if converted := _converted(given, commit):
        output.mkdir(parents=True, exist_ok=True)
        for file in (file for pattern in CONVERTED for file in converted.glob(pattern)):
            shutil.copyfile(file, output / file.name)
    else:
        Converter(name, revision=commit).convert(output, None, "int8", force=True)
    tokenizer.save_pretrained(output / TOKENIZER_FOLDER)
    write_json(output / MARKS_FILE, marks.model_dump())
    write_json(output / ORIGIN_FILE, {"hub_commit": commit})


def _converted(given: Pretrained, commit: str | None) -> Path | None:
    """Its folder, if it is CTranslate2's already."""
    folder = given.folder or Path(
        snapshot_download(given.model, revision=commit, allow_patterns=CONVERTED)
    )
    return folder if (folder / "model.bin").exists() else None
