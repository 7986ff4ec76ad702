"""How people really type. Each kind changes a pair's source, and its target only where it must."""

import re
import unicodedata
from collections.abc import Callable
from random import Random

from renewnat.text.spans import STAND_INS

Pair = tuple[str, str]
Noise = Callable[[str, str, Random], Pair]

WORD = re.compile(r"[^\W\d_]{3,}")
LAST_STOP = re.compile(r"(?<=[^.!?…\s]) ?[.!?。]$")
KEYBOARD = "qwertyuiop", "asdfghjkl", "zxcvbnm"
SPELT_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
WITHOUT_A_MARK = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ł": "l", "\u0131": "i"}
QUOTES = ('"', '"'), ("„", "“"), ("“", "”"), ("»", "«")


def lower_case(source: str, target: str, _: Random) -> Pair:
    return source.lower(), target


def title_case(source: str, target: str, _: Random) -> Pair:
    return " ".join(word[:1].upper() + word[1:] for word in source.split()), target


def capitals(source: str, target: str, _: Random) -> Pair:
    return source.upper(), target


def no_last_stop(source: str, target: str, _: Random) -> Pair:
    if not LAST_STOP.search(source):
        return source, target
    return LAST_STOP.sub("", source), LAST_STOP.sub("", target)


def in_quotes(source: str, target: str, random: Random) -> Pair:
    opening, closing = random.choice(QUOTES)
    return opening + source + closing, f'"{target}"'


def after_a_dash(source: str, target: str, random: Random) -> Pair:
    dash = random.choice("-\u2013\u2014")
    return f"{dash} {source}", f"{dash} {target}"


def plain_letters(source: str, target: str, random: Random) -> Pair:
    """Latin letters without their diacritics: ü as ue, or as u. A name to be copied stays."""
    spelling = WITHOUT_A_MARK | (SPELT_OUT if random.random() < 0.7 else {})

    def plain(letter: str) -> str:
        if spelt := spelling.get(letter.lower()):
            return spelt.capitalize() if letter.isupper() else spelt
        base = unicodedata.normalize("NFD", letter)[0]
        return base if base.isascii() and letter.isalpha() else letter

    def typed(word: re.Match[str]) -> str:
        is_copied = word[0][0].isupper() and word[0].removesuffix("s") in target
        return word[0] if is_copied else "".join(map(plain, word[0]))

    return re.sub(r"\w+", typed, source), target


def typo(source: str, target: str, random: Random) -> Pair:
    """In a word that is not to be copied."""
    words = [word for word in WORD.finditer(source) if word[0].lower() not in target.lower()]
    if not words:
        return source, target
    word = random.choices(words, [len(each[0]) for each in words])[0]
    place = random.randrange(*word.span())
    before, letter, after = source[:place], source[place], source[place + 1 :]
    slip = _beside(letter, source, random)
    typed = [before + after, before + 2 * letter + after, before + slip + after]
    typed.append(before + letter + slip + after)
    if after[:1].isalpha():
        typed += [before + after[0] + letter + after[1:]] * 2
    elif after[:1] == " " and after[1:2] not in STAND_INS:
        typed.append(before + letter + after[1:])
    return random.choice(typed), target


def _beside(letter: str, line: str, random: Random) -> str:
    """A neighbouring key, or as layouts differ, any letter of the line."""
    for row in KEYBOARD:
        if (column := row.find(letter.lower())) >= 0 and random.random() < 0.6:
            return random.choice(row[max(0, column - 1) : column] + row[column + 1 : column + 2])
    return random.choice([each for each in line.lower() if each.isalpha()])


# In the order in which they strike one line.
KINDS: dict[str, Noise] = {
    "plain_letters": plain_letters,
    "typo": typo,
    "no_last_stop": no_last_stop,
    "lower_case": lower_case,
    "title_case": title_case,
    "capitals": capitals,
    "in_quotes": in_quotes,
    "after_a_dash": after_a_dash,
}

LABELS = {
    "clean": "Clean",
    "lower_case": "In lower case",
    "title_case": "In title case",
    "capitals": "In capitals",
    "no_last_stop": "Without the last stop",
    "in_quotes": "In quotes",
    "after_a_dash": "After a dash",
    "plain_letters": "Without diacritics",
    "typo": "With a typo in every line",
    "names": "Made-up names kept, %",
}
METHOD = "sacreBLEU on the test set, ignoring case and the marks at a line's ends."
