"""How each family of pretrained models is told its languages."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from renewnat.config.base import Settings
from renewnat.errors import RenewNATError

T5_NAMES = {"en": "English", "de": "German", "fr": "French", "ro": "Romanian"}


class Marks(Settings):
    prompt: str = ""  # text before each source
    source_language: str | None = None  # the tokenizer adds its token
    target_prefix: tuple[str, ...] = ()  # the tokens that each translation starts with


class Tongue(NamedTuple):
    """A language of the corpus, and the code that the user says the model has for it."""

    name: str
    given: str | None

    @property
    def codes(self) -> list[str]:
        """ISO 639-1 and 639-3, the latter also with its script, as in deu_Latn."""
        from langcodes import Language

        if self.given:
            return [self.given]
        try:
            language = Language.get(self.name).maximize()
            long = language.to_alpha3()
        except (LookupError, ValueError):
            return [self.name]
        return [self.name, str(language.language), long, f"{long}_{language.script}"]

    def among(self, known: Collection[str]) -> str:
        if found := next((code for code in self.codes if code in known), None):
            return found
        start = self.codes[0][:1].lower()
        some = sorted(known, key=lambda code: (not code.lower().startswith(start), code))[:12]
        raise RenewNATError(
            f"it has no language {self.codes[0]}, but has {', '.join(some)}"
            f"{' and more' * (len(known) > len(some))}. If one of them is meant, set "
            f"codes: {{{self.name}: ...}}."
        )


def marian(tokenizer: Any, source: Tongue, target: Tongue) -> Marks:
    """A model has one direction. If that is into a group of languages, a token picks one."""
    targets = [token.strip("<>") for token in tokenizer.supported_language_codes]
    for tongue, own in (source, tokenizer.source_lang), (target, tokenizer.target_lang):
        # Longer codes may name groups, such as gmw or ROMANCE: then validation decides.
        if re.fullmatch("[a-z]{2}", own or "") and not (tongue is target and targets):
            tongue.among([own])
    return Marks(prompt=f">>{target.among(targets)}<< " if targets else "")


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
    origin = source.given or T5_NAMES[source.among(["en"])]
    goal = target.given or T5_NAMES[target.among(["de", "fr", "ro"])]
    return Marks(prompt=f"translate {origin} to {goal}: ")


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
    return FAMILIES[kind](tokenizer, *(Tongue(each, codes.get(each)) for each in (source, target)))
