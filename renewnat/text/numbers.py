"""A number keeps its value, so its separators follow the target language."""

import re
from functools import cache
from typing import NamedTuple

# Digits between stops and commas, unless they are part of a code.
NUMBER = re.compile(
    r"(?:(?<![\w.,'\u2019])|(?<=[0-9]x)|(?<=EUR|USD|GBP|CHF))"
    r"[0-9]+(?:[.,'\u2019 ][0-9]+)+(?:[.,](?=[-\u2013]))?(?![.,]?[0-9])"
)
BEFORE_A_VERSION = re.compile(
    r"\b(?:versi[oó]n\w{0,2}|versie|versão|ver\.|v|release|build|firmware|ip):? $", re.IGNORECASE
)
# Such as "1.500 Euro", which is no version, whatever stands before it.
AMOUNT = re.compile(r"\d{1,3}(?:[.,]\d{3})+ (?:[A-ZÄÖÜ]|euro|dollar)")
INTERNET_ADDRESS = re.compile(r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)")
ENGLISH_ORDINALS = {"one": "st", "two": "nd", "few": "rd", "other": "th"}


class Separators(NamedTuple):
    group: str
    decimal: str


@cache
def separators(language: str) -> Separators | None:
    """By the Unicode CLDR. None for a language that it does not know."""
    from babel import Locale, UnknownLocaleError, numbers  # slow to import, and seldom needed

    try:
        locale = Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return None
    return Separators(numbers.get_group_symbol(locale), numbers.get_decimal_symbol(locale))


def _converted(number: str, ours: Separators, theirs: Separators) -> str:
    """What is no number in the source language, as 2.5 in German, stays as it was typed."""
    whole, has_fraction, fraction = number.partition(ours.decimal)
    group = " " if " " in whole or ours.group.isspace() else ours.group
    first, *groups = whole.replace("'", "\u2019").split(group.replace("'", "\u2019"))
    is_number = first.isdigit() and (fraction.isdigit() or not fraction)
    if groups:
        is_number &= len(first) <= 3 and not first.startswith("0")
        is_number &= all(len(each) == 3 and each.isdigit() for each in groups)
    if not is_number or INTERNET_ADDRESS.fullmatch(number):
        return number
    # Groups between spaces read alike in every language, and may be two numbers.
    converted = (" " if group == " " else theirs.group).join([first, *groups])
    return converted + theirs.decimal + fraction if has_fraction else converted


def _is_version(text: str, start: int, end: int) -> bool:
    if not text[start:end].replace(".", "").isdigit() or AMOUNT.match(text, start):
        return False
    return bool(BEFORE_A_VERSION.search(text[max(0, start - 12) : start]))


def localized(text: str, start: int, end: int, source: str, target: str) -> str:
    """The span of the text from `start` to `end`."""
    span = text[start:end]
    if not NUMBER.search(span) or _is_version(text, start, end):
        return span
    ours, theirs = separators(source), separators(target)
    if not (ours and theirs) or ours == theirs:
        return span
    return NUMBER.sub(lambda number: _converted(number[0], ours, theirs), span)


def ordinal(span: str, target: str) -> str:
    """From one with a stop, such as 17."""
    if target.lower().partition("_")[0] != "en":
        return span
    from babel import Locale

    form = Locale("en").ordinal_form
    return re.sub(r"(\d+)\.", lambda each: each[1] + ENGLISH_ORDINALS[form(int(each[1]))], span)
