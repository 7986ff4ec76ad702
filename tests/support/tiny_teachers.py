"""`tiny_teachers.py TEXT FOLDER`, with envs/teacher.txt: tries teachers, and records the outcome.

Each is a random model of a pretrained family, with that family's real tokenizer class.
One process tries them all, as transformers is slow to import. The Hub is that of mock_hub.py.
"""

import json
import shutil
import sys
from pathlib import Path

import torch
import transformers
from ctranslate2.converters import TransformersConverter
from helpers import DIRECTION
from huggingface_hub import constants
from mock_hub import NEW, OLD
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from transformers.models.m2m_100 import tokenization_m2m_100
from transformers.models.nllb import tokenization_nllb

from renewnat.config.pretrained import PretrainedRun
from renewnat.errors import RenewNATError
from renewnat.files import read_json, write_json
from renewnat.stages.distill.fetching import fetch
from renewnat.stages.distill.languages import Tongue
from renewnat.stages.distill.pretrained import HubTeacher

CASES = {  # a model, its languages, and any other settings
    "marian": ("marian", "en", "de", {}),
    "converted": ("converted", "en_GB", "de", {}),
    "from-marian": ("from-marian", "en", "de", {}),
    "marian-group": ("marian-group", "en", "nl", {}),
    "brazilian": ("marian-group", "en", "pt_BR", {}),
    "m2m100": ("m2m100", "en", "pt_BR", {}),
    "nllb": ("nllb", "en", "de", {}),
    "korean": ("nllb", "en", "ko", {}),
    "nllb-coded": ("nllb", "en", "zh", {"codes": {"zh": "zho_Hant"}}),
    "t5": ("t5", "en", "ro", {}),
    "t5-coded": ("t5", "en", "mol", {"codes": {"mol": "ro"}}),
    "marian-backwards": ("marian", "de", "en", {}),
    "group-outsider": ("marian-group", "en", "fr", {}),
    "group-backwards": ("marian-group", "nl", "de", {}),
    "nllb-unknown": ("nllb", "en", "ps", {}),
    "t5-backwards": ("t5", "de", "en", {}),
    "untokenized": ("untokenized", "en", "de", {}),
    "two-vocabularies": ("two-vocabularies", "en", "de", {}),
    "fairseq": ("fairseq", "en", "de", {}),
    "folder-revised": ("marian", "en", "de", {"revision": "v1"}),
    "gated": ("hub/gated", "en", "de", {}),
    "missing": ("hub/missing", "en", "de", {}),
    "no-revision": ("hub/moved", "en", "de", {"revision": "v9"}),
    "hub-fairseq": ("hub/fairseq", "en", "de", {}),
    "hub-backwards": ("hub/formats", "de", "en", {}),
    "hub-formats": ("hub/formats", "en", "de", {}),
    "hub-pickled": ("hub/pickled", "en", "de", {}),
    "hub-sharded": ("hub/sharded", "en", "de", {}),
    "hub-converted": ("hub/converted", "en", "de", {}),
    "hub-commit": ("hub/moved", "en", "de", {"revision": OLD}),
    "hub-commit-again": ("hub/moved", "en", "de", {"revision": OLD}),
    "hub-tag": ("hub/moved", "en", "de", {"revision": "v1"}),
}
OFFLINE_CASES = {
    "offline-commit": ("hub/moved", "en", "de", {"revision": OLD}),
    "offline-branch": ("hub/pickled", "en", "de", {}),
    "offline-uncached": ("hub/moved", "en", "de", {}),
}
LINES = {
    "plain": "A dog.",
    "typographic": "He said “it doesn’t work” — twice.",  # noqa: RUF001
    "german": "„A dog“ – a dog…",  # noqa: RUF001
    "html": "A <s>dog</s>.",
    "arrows": ">>A dog<<",
}
MARKS = [*"\"'-<>/ERH:"]  # beside the text's characters, every model has these
KNOWN_CODES = {
    "nllb": tokenization_nllb.FAIRSEQ_LANGUAGE_CODES,
    "m2m100": tokenization_m2m_100.FAIRSEQ_LANGUAGE_CODES["m2m100"],
    "en-pt": ["pob", "por"],
    "en-ROMANCE": ["es", "es_MX", "fr", "fr_CA", "pt", "pt_PT", "pt_br"],
    "en-zh": ["cmn", "cmn_Hans", "cmn_Hant", "yue", "yue_Hant"],
    "en-zls": ["bul", "bul_Latn", "hrv", "srp_Cyrl", "srp_Latn"],
}
SHAPE = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
SHAPE |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
SHAPE |= {"encoder_ffn_dim": 16, "decoder_ffn_dim": 16}


def vocabulary(folder, symbols):
    (folder / "symbols.json").write_text(json.dumps({s: id_ for id_, s in enumerate(symbols)}))
    return str(folder / "symbols.json")


def marian(folder, spm, pieces, targets=(), **languages):
    symbols = ["</s>", "<unk>", *targets, *pieces, "„", "<pad>"]  # „ is the target's alone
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
    targets = [">>deu<<", ">>nld<<", ">>pob<<", ">>por<<"]
    group = marian(folder, spm, pieces, targets, source_lang="eng", target_lang="gmw")
    yield "marian-group", *group

    symbols = ["<s>", "<pad>", "</s>", "<unk>", *pieces]
    tokenizer = transformers.M2M100Tokenizer(vocabulary(folder, symbols), spm, src_lang="fr")
    size = len(symbols) + len(tokenizer.lang_code_to_token) + tokenizer.num_madeup_words
    yield "m2m100", *m2m(tokenizer, size)

    letters = {s: id_ for id_, s in enumerate(s for s in symbols if len(s) == 1 or s[0] == "<")}
    tokenizer = transformers.NllbTokenizer(letters, [], src_lang="fra_Latn")
    yield "nllb", *m2m(tokenizer, len(tokenizer))

    symbols = dict.fromkeys(["<pad>", "</s>", "<unk>", *pieces, *"“”"], -1.0)
    tokenizer = transformers.T5Tokenizer([*symbols.items()], extra_ids=0)
    shape = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **shape)
    yield "t5", tokenizer, transformers.T5ForConditionalGeneration(config)


def save_models(text, folder):
    prefix = str(folder / "spm")
    files = [str(text / f"train.{language}") for language in ("de", "en")]
    SentencePieceTrainer.train(
        input=files, model_prefix=prefix, vocab_size=150, user_defined_symbols=MARKS, minloglevel=2
    )
    model = SentencePieceProcessor(f"{prefix}.model")
    pieces = [model.id_to_piece(id_) for id_ in range(3, len(model))]
    torch.manual_seed(1)
    for name, tokenizer, network in families(folder, f"{prefix}.model", pieces):
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)


def copy(source, target, without=()):
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns(*without))


def edit(file, **changes):
    write_json(file, read_json(file) | changes)


def save_other_formats(folder):
    marian = folder / "marian"
    # As OPUS-MT's is: it does not name the tokenizer's class.
    write_json(marian / "tokenizer_config.json", {"source_lang": "en", "target_lang": "de"})
    TransformersConverter(str(marian)).convert(folder / "untokenized", None, "int8")
    converted = copy(marian, folder / "converted", without=["model.safetensors", "config.json"])
    shutil.copytree(folder / "untokenized", converted, dirs_exist_ok=True)
    # CTranslate2's converter of Marian's own files leaves the source's end token to the engine.
    edit(copy(converted, folder / "from-marian") / "config.json", add_source_eos=True)

    separate = copy(marian, folder / "two-vocabularies")
    shutil.copyfile(separate / "vocab.json", separate / "target_vocab.json")
    edit(separate / "tokenizer_config.json", separate_vocabs=True)
    fairseq = copy(marian, folder / "fairseq", without=["model.safetensors", "config.json"])
    torch.save({}, fairseq / "checkpoint_best.pt")


def publish(folder):
    marian, hub = folder / "marian", folder / "hub"
    copy(marian, hub / "moved" / OLD)
    copy(folder / "t5", hub / "moved" / NEW)
    copy(folder / "converted", hub / "converted" / NEW)
    copy(folder / "fairseq", hub / "fairseq" / NEW)

    network = transformers.MarianMTModel.from_pretrained(marian)
    pickled = copy(marian, hub / "pickled" / NEW, without=["model.safetensors"])
    torch.save(network.state_dict(), pickled / "pytorch_model.bin")
    formats = copy(marian, hub / "formats" / NEW)
    for name in "pytorch_model.bin", "tf_model.h5", "rust_model.ot":
        (formats / name).write_text(name)
    sharded = copy(marian, hub / "sharded" / NEW, without=["model.safetensors"])
    network.save_pretrained(sharded, max_shard_size="12KB")


def opened(output, text):
    teacher = HubTeacher(output, text, threads=1)
    symbols = read_json(output / "shared_vocabulary.json")
    marked = [*teacher.tokens("A dog."), *teacher.marks.target_prefix]
    assert [*map(symbols.index, marked)] == teacher.tokenizer.convert_tokens_to_ids(marked)
    return {
        "sources": {name: "".join(teacher.tokens(line)) for name, line in LINES.items()},
        "ends": teacher.tokens(LINES["html"]).count("</s>"),
        "target_prefix": teacher.marks.target_prefix,
        "translations": teacher.search(["A dog.", "", "dog " * 600], beam=1),
        "origin": read_json(output / "origin.json"),
    }


def tried(folder, case, model, source, target, settings):
    direction = DIRECTION.but(text=DIRECTION.text.but(source=source, target=target))
    given = {"model": model if "/" in model else str(folder / model), **settings}
    output, log = folder / "out" / case, folder / "requests.log"
    log.write_text("")
    try:
        fetch(PretrainedRun(direction=direction, pretrained=given, identity=()), output)
        outcome = opened(output, direction.text)
    except RenewNATError as error:
        outcome = {"refusal": str(error)}
    return outcome | {"requests": log.read_text().splitlines()}


def stored(folder):
    """A teacher in a run's folder, written without `fetch`: such files must go on opening."""
    output = copy(folder / "untokenized", folder / "stored")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "marian")
    tokenizer.save_pretrained(output / "tokenizer")
    edit(output / "tokenizer/tokenizer_config.json", clean_up_tokenization_spaces=True)
    write_json(output / "marks.json", {"prompt": "", "source_language": None, "target_prefix": []})
    write_json(output / "origin.json", {"hub_commit": None})
    text = DIRECTION.text.but(source="en", target="de")
    tokenizer = HubTeacher(output, text, threads=1).tokenizer
    return opened(output, text) | {"spaced": tokenizer.decode(tokenizer.encode("A dog ."))}


def chosen_code(model, language, side):
    try:
        return Tongue(language, None, is_target=side == "target").among(KNOWN_CODES[model])
    except RenewNATError as error:
        return str(error)


def main(text, folder):
    save_models(text, folder)
    save_other_formats(folder)
    publish(folder)
    outcomes = {"stored": stored(folder)}
    for case, settings in CASES.items():
        outcomes[case] = tried(folder, case, *settings)
    constants.HF_HUB_OFFLINE = True
    for case, settings in OFFLINE_CASES.items():
        outcomes[case] = tried(folder, case, *settings)
    questions = read_json(folder / "questions.json")
    outcomes["codes"] = {each: chosen_code(*each.split()) for each in questions}
    write_json(folder / "tried.json", outcomes)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
