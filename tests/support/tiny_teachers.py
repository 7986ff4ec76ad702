"""`tiny_teachers.py TEXT FOLDER`, with envs/teacher.txt: tries teachers, and records the outcome.

Each is a random model of a pretrained family, with that family's real tokenizer class.
"""

import json
import shutil
import sys
from pathlib import Path

import torch
import transformers
from ctranslate2.converters import TransformersConverter
from helpers import DIRECTION
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from renewnat.config.pretrained import PretrainedRun
from renewnat.distill.fetching import fetch
from renewnat.distill.pretrained import PretrainedTeacher
from renewnat.errors import RenewNATError

CASES = {  # a model, its languages, and any codes for them
    "marian": ("marian", "en", "de", {}),
    "converted": ("converted", "en_GB", "de", {}),
    "marian-group": ("marian-group", "en", "nl", {}),
    "m2m100": ("m2m100", "en", "pt_BR", {}),
    "nllb": ("nllb", "en", "de", {}),
    "nllb-coded": ("nllb", "en", "zh", {"zh": "zho_Hant"}),
    "t5": ("t5", "en", "ro", {}),
    "marian-backwards": ("marian", "de", "en", {}),
    "group-outsider": ("marian-group", "en", "fr", {}),
    "nllb-unknown": ("nllb", "en", "ar", {}),
    "t5-backwards": ("t5", "de", "en", {}),
    "untokenized": ("untokenized", "en", "de", {}),
    "gated": ("hub/gated", "en", "de", {}),
    "missing": ("hub/missing", "en", "de", {}),
}
SHAPE = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
SHAPE |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
SHAPE |= {"encoder_ffn_dim": 16, "decoder_ffn_dim": 16}


def vocabulary(folder, symbols):
    (folder / "symbols.json").write_text(json.dumps({s: id_ for id_, s in enumerate(symbols)}))
    return str(folder / "symbols.json")


def marian(folder, spm, pieces, targets=(), **languages):
    symbols = ["</s>", "<unk>", *targets, *pieces, "<pad>"]
    tokenizer = transformers.MarianTokenizer(spm, spm, vocabulary(folder, symbols), **languages)
    pad = len(symbols) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = transformers.MarianConfig(vocab_size=len(symbols), **ids, **SHAPE)
    return tokenizer, transformers.MarianMTModel(config)


def m2m(tokenizer, size):
    config = transformers.M2M100Config(vocab_size=size, **SHAPE)
    return tokenizer, transformers.M2M100ForConditionalGeneration(config)


def families(folder, spm, pieces):
    yield "marian", *marian(folder, spm, pieces, source_lang="en", target_lang="de")
    group = marian(folder, spm, pieces, [">>deu<<", ">>nld<<"], source_lang="en", target_lang="gmw")
    yield "marian-group", *group

    symbols = ["<s>", "<pad>", "</s>", "<unk>", *pieces]
    tokenizer = transformers.M2M100Tokenizer(vocabulary(folder, symbols), spm, src_lang="fr")
    size = len(symbols) + len(tokenizer.lang_code_to_token) + tokenizer.num_madeup_words
    yield "m2m100", *m2m(tokenizer, size)

    letters = {s: id_ for id_, s in enumerate(s for s in symbols if len(s) == 1 or s[0] == "<")}
    tokenizer = transformers.NllbTokenizer(letters, [], src_lang="fra_Latn")
    yield "nllb", *m2m(tokenizer, len(tokenizer))

    symbols = dict.fromkeys(["<pad>", "</s>", "<unk>", *pieces, *"ER:"], -1.0)
    tokenizer = transformers.T5Tokenizer([*symbols.items()], extra_ids=0)
    shape = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **shape)
    yield "t5", tokenizer, transformers.T5ForConditionalGeneration(config)


def save_models(text, folder):
    prefix = str(folder / "spm")
    files = [str(text / f"train.{language}") for language in ("de", "en")]
    SentencePieceTrainer.train(input=files, model_prefix=prefix, vocab_size=150, minloglevel=2)
    model = SentencePieceProcessor(f"{prefix}.model")
    pieces = [model.id_to_piece(id_) for id_ in range(3, len(model))]
    torch.manual_seed(1)
    for name, tokenizer, network in families(folder, f"{prefix}.model", pieces):
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    TransformersConverter(str(folder / "marian")).convert(folder / "untokenized", None, "int8")
    shutil.copytree(folder / "untokenized", folder / "converted")
    transformers.AutoTokenizer.from_pretrained(folder / "marian").save_pretrained(
        folder / "converted"
    )
    settings = folder / "converted/tokenizer_config.json"  # as OPUS-MT's are
    settings.write_text(json.dumps({"source_lang": "en", "target_lang": "de"}))


def tried(folder, case):
    model, source, target, codes = CASES[case]
    direction = DIRECTION.but(text=DIRECTION.text.but(source=source, target=target))
    given = {"model": model if "/" in model else str(folder / model), "codes": codes}
    try:
        fetch(
            PretrainedRun(direction=direction, pretrained=given, identity=()), folder / "out" / case
        )
    except RenewNATError as error:
        return str(error)
    teacher = PretrainedTeacher(folder / "out" / case, direction.text, threads=1)
    symbols = json.loads((folder / "out" / case / "shared_vocabulary.json").read_text())
    marked = [*teacher.tokens("A dog."), *teacher.marks.target_prefix]
    assert [*map(symbols.index, marked)] == teacher.tokenizer.convert_tokens_to_ids(marked)
    return {
        "source": "".join(teacher.tokens("A dog.")),
        "target_prefix": teacher.marks.target_prefix,
        "translations": teacher.search(["A dog.", "", "dog " * 600], beam=1),
    }


if __name__ == "__main__":
    text, folder = map(Path, sys.argv[1:])
    save_models(text, folder)
    (folder / "tried.json").write_text(json.dumps({case: tried(folder, case) for case in CASES}))
