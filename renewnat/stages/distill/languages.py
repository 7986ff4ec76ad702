"""Which of a pretrained model's codes means a corpus's language. It needs envs/teacher.txt."""

import re
from collections.abc import Collection
from typing import NamedTuple

from renewnat.errors import RenewNATError

REGIONAL_CODES = {("pt", "BR"): "pob", ("fa", "AF"): "prs", ("az", "IR"): "azb"}
OTHER_CODES = {
    "cmn": ["zh", "zho"],
    "fil": ["tl", "tgl"],
    "nb": ["no", "nor"],
    "no": ["nb", "nob"],
}
SCRIPTS = {"Kore": "Hang"}  # models name Korean's mix of scripts by Hangul
MOST_HINTS = 12


class Tongue(NamedTuple):
    """A language of the corpus, and the code that the user says the model has for it."""

    name: str
    given: str | None
    is_target: bool

    def among(self, known: Collection[str]) -> str:
        codes = [self.given] if self.given else _codes(self.name, self.is_target)
        by_lower_case = {code.lower(): code for code in sorted(known)}
        for code in codes:
            if code in known:
                return code
            if code.lower() in by_lower_case:  # OPUS-MT has pt_br as well as pt_BR
                return by_lower_case[code.lower()]
        raise RenewNATError(
            f"it has no language {codes[0]}, but has {self._hint(known)}. If one of them is meant, "
            f"set codes: {{{self.name}: ...}}. If not, choose another teacher."
        )

    def _hint(self, known: Collection[str]) -> str:
        """The codes for varieties of this language, or else those that look most like it."""
        own = _macrolanguage(self.name)
        shown = sorted(code for code in known if _macrolanguage(code) == own)
        if not shown:
            initial = (self.given or self.name)[0].lower()
            shown = sorted(known, key=lambda code: (not code.lower().startswith(initial), code))
            shown = shown[:MOST_HINTS]
        if len(shown) < len(known):
            return f"{', '.join(shown)} and more"
        return ", ".join(shown)


def is_one_language(code: str) -> bool:
    """True of de and deu, but not of groups such as gmw or ROMANCE, nor of codes in doubt."""
    from langcodes import Language

    if re.fullmatch("[a-z]{3}", code):
        code = Language.get(code).language or ""
    return re.fullmatch("[a-z]{2}", code) is not None


def _codes(name: str, is_target: bool) -> list[str]:
    """What models call this language, with the most exact first."""
    from langcodes import Language
    from langcodes.data_dicts import NORMALIZED_MACROLANGUAGES

    try:
        language = Language.get(name)
        three_letters = language.to_alpha3()
    except (LookupError, ValueError):
        return [name]
    short, region = language.language, language.territory
    # Where a code covers several languages, models may name the standard one: arb for ar.
    standard = [code for code, macro in NORMALIZED_MACROLANGUAGES.items() if macro == short]
    plain = [short, three_letters, *standard, *OTHER_CODES.get(short, [])]
    if (short, region) in REGIONAL_CODES:
        plain.insert(0, REGIONAL_CODES[short, region])

    script = language.maximize().script
    with_script = [f"{code}_{SCRIPTS.get(script, script)}" for code in plain]
    with_region = [f"{code}_{region}" for code in plain] if region else []
    has_usual_script = script == Language.get(short).maximize().script
    if is_target and not has_usual_script:  # a plain zh would write simplified for zh_TW
        return [name, *with_region, *with_script]
    if has_usual_script and script != "Hans":  # a plain cmn mixes both Chinese scripts
        return [name, *with_region, *plain, *with_script]
    return [name, *with_region, *with_script, *plain]


def _macrolanguage(code: str) -> str:
    """The code that covers all its varieties: fa for both pes_Arab and prs_Arab."""
    from langcodes import Language
    from langcodes.data_dicts import MACROLANGUAGES

    language = code.partition("_")[0].lower()
    if re.fullmatch("[a-z]{2,3}", language):
        language = Language.get(language).language or language
    return MACROLANGUAGES.get(language, language)
