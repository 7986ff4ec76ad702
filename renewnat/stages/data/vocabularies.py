"""A vocabulary that the user gives: a folder such as a model, or a SentencePiece model."""

import shutil
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from renewnat.config.corpus import Text
from renewnat.errors import RenewNATError
from renewnat.files import sha256
from renewnat.text.pieces import SENTENCEPIECE_FILE
from renewnat.text.segmenter import Segmenter, subword_files, vocabulary_hash
from renewnat.text.vocabulary import Vocabulary


def _pieces(file: Path) -> list[str]:
    model = SentencePieceProcessor(model_proto=file.read_bytes())
    words = (
        id_ for id_ in range(len(model)) if not (model.is_control(id_) or model.is_unknown(id_))
    )
    return [*map(model.id_to_piece, words)]


def given_hash(path: Path, text: Text) -> str:
    """Also refuses, before any work, what cannot serve."""
    try:
        if path.is_dir():
            Segmenter(path, text)
            return vocabulary_hash(path)
        if text.subwords == "sentencepiece" and _pieces(path):
            return sha256(path)
    except OSError as error:
        raise RenewNATError(f"cannot read {error.filename}: {error.strerror}.") from None
    except RuntimeError:
        pass
    raise RenewNATError(f"{path} holds no {text.subwords} vocabulary, which this corpus needs.")


def import_vocabulary(path: Path, output: Path) -> None:
    output.mkdir(parents=True)
    if path.is_dir():
        for file in subword_files(path):
            shutil.copyfile(file, output / file.name)
    else:
        shutil.copyfile(path, output / SENTENCEPIECE_FILE)
        Vocabulary(_pieces(path)).save(output)
