"""How each family of pretrained models is told its languages."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from renewnat.config.base import Settings
from renewnat.errors import RenewNATError
from renewnat.stages.distill.languages import Tongue, is_one_language

T5_NAMES = {"en": "English", "de": "German", "fr": "French", "ro": "Romanian"}


class Marks(Settings):
    prompt: str = ""  # text before each source
    source_language: str | None = None  # the tokenizer adds its token
    target_prefix: tuple[str, ...] = ()  # the tokens that each translation starts with


def marian(tokenizer: Any, source: Tongue, target: Tongue) -> Marks:
    """A model has one direction. If that is into a group of languages, a token picks one."""
    if tokenizer.separate_vocabs:
        raise RenewNATError(
            "it has a vocabulary for each language, and CTranslate2's converter would use one for "
            "both. Choose another teacher, or give its translations under `distilled`."
        )
    # Where the model names a group or nothing, its score on the validation set decides.
    if is_one_language(tokenizer.source_lang or ""):
        source.among([tokenizer.source_lang])
    targets = [token.strip("<>") for token in tokenizer.supported_language_codes]
    if targets:
        return Marks(prompt=f">>{target.among(targets)}<< ")
    if is_one_language(tokenizer.target_lang or ""):
        target.among([tokenizer.target_lang])
    return Marks()


def nllb(tokenizer: Any, source: Tongue, target: Tongue) -> Marks:
    known = [each for each in tokenizer.get_vocab() if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", each)]
    return Marks(source_language=source.among(known), target_prefix=(target.among(known),))


def m2m100(tokenizer: Any, source: Tongue, target: Tongue) -> Marks:
    tokens = tokenizer.lang_code_to_token
    return Marks(
        source_language=source.among(tokens), target_prefix=(tokens[target.among(tokens)],)
    )


def t5(_tokenizer: Any, source: Tongue, target: Tongue) -> Marks:
    """The published models learnt three directions. With `codes`, any other may be asked for."""
    origin = source.given or source.among(["en"])
    goal = target.given or target.among(["de", "fr", "ro"])
    return Marks(prompt=f"translate {T5_NAMES.get(origin, origin)} to {T5_NAMES.get(goal, goal)}: ")


FAMILIES: dict[str, Callable[[Any, Tongue, Tongue], Marks]] = {
    "MarianTokenizer": marian,
    "NllbTokenizer": nllb,
    "M2M100Tokenizer": m2m100,
    "T5Tokenizer": t5,
}


def marks_for(tokenizer: Any, source: str, target: str, codes: Mapping[str, str]) -> Marks:
    kind = type(tokenizer).__name__
    if kind not in FAMILIES:
        raise RenewNATError(f"it has a {kind}, and is no Marian, NLLB, M2M-100 or T5 model.")
    return FAMILIES[kind](
        tokenizer,
        Tongue(source, codes.get(source), is_target=False),
        Tongue(target, codes.get(target), is_target=True),
    )
