"""Spans that must stay unchanged: what they are, and where a line has them."""

import re
from typing import NamedTuple

STAND_INS = "^~|`*\\"  # in turn. Any vocabulary with byte fallback has them.

# Not \w, which would run on through a sentence in a script without spaces.
_LETTER = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u0dff\u1e00-\u1fff"
_ALNUM = rf"\d{_LETTER}"
_STARTS, _ENDS = rf"(?<![{_ALNUM}_])", rf"(?![{_ALNUM}_])"
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7a3"

_IN_PATH = rf"[!#-'*-;=?-Z\\^-~{_LETTER}]"
_PATH = rf"(?:{_IN_PATH}|\({_IN_PATH}*\)|(?<=[/=#_])[{_UNSPACED}]+)*(?<![.,;:!?'*])"
_DOMAINS = "com|org|net|edu|gov|info|biz|io|ai|app|dev|eu|de|at|ch|uk|fr|it|nl|pl|ru|cn|jp|ca|au|br"
_FILES = "pdf|txt|csv|json|xml|html?|docx?|xlsx?|pptx?|zip|png|jpe?g|gif|svg|exe|py|js|md|ya?ml"

_CURRENCY = "$\xa2-\xa5\u20a0-\u20cf"
_UNITS = (
    "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|[kmc]?m[²³]?|mph|[km]?g|ml|kcal|kJ|[kMG]Wh?|[kKMGT]B"
    "|[kMG]?Hz|mAh|ms|px|[\xb5\u03bc][mgls]"
)
_UNIT_SIGNS = "\u2103\u2109\u3380-\u33df"  # a whole unit in one character, such as ℃ or ㎡
_PER = rf"/(?:{_UNITS}|h|s|min|l){_ENDS}"
_DIGIT = r"[\d¼-¾²³¹\u2070\u2074-\u207b\u2080-\u2089\u2150-\u215e]"  # also raised, or a fraction
# A longer ending in small letters is a word, as in 10jährig.
_CODE = rf"[{_LETTER}]{{0,30}}[\d₀-₉][{_ALNUM}₀-₉]{{0,200}}(?<![a-zäöüß]{{5}}){_ENDS}"
_NUMBER = rf"(?:{_CODE}|{_DIGIT}){_DIGIT}*"
_JOINT = r"[.,:'\u2019_]|\.? ?[-\u2013] ?| ?[+=/\u2212\xd7] ?| (?=\d{3}(?!\d))"
_CAPITALS = r"(?:[A-Z]{0,20}\d[A-Z\d]{0,40}|[A-Z]{1,5})"  # more letters alone would be a word
_PRINTF = r"%(?:\d\$|\(\w+\))?[-+0#]?\d{0,3}(?:\.\d+)?(?:hh?|ll?|[zL])?[sdiufFgGxXcp@]"

_SYMBOL = (
    f"{_CURRENCY}\xa7\xa9\xae\xb0\xb1\xd7\xf7\u203c\u2049\u2116\u2122\u2139\u2190-\u2bff\u3030\u303d"
    f"\u3297\u3299\U0001f000-\U0001faff{_UNIT_SIGNS}"
)
_SYMBOL_TAIL = "\ufe0e\ufe0f\u200d\u20e3\U000e0020-\U000e007f"

KINDS = {
    "markup": (
        r"</?[A-Za-z][^<>]{0,500}>|\[(?=[^][]{1,500}\]\()"
        r'|\]\((?:[^\s()]|\([^\s()]*+\))*+(?: "[^"]{0,500}")?\)'
    ),
    "address": rf"(?i:(?:https?|ftp)://|{_STARTS}www\.)[{_ALNUM}]{_PATH}",
    "e-mail": rf"(?<![{_ALNUM}_.+-])[{_ALNUM}_.+-]+@[{_ALNUM}-]+(?:\.[{_ALNUM}-]+)+",
    "domain": (
        rf"(?<![{_ALNUM}_.-])(?:[{_ALNUM}_-]+\.)+(?:{_DOMAINS}|{_FILES}|[a-z]{{2,6}}(?=/)){_ENDS}"
        rf"(?:(?=[/?#]|:\d){_PATH})?"
    ),
    "path": rf"(?<![^\s(\"'])(?:~?/|[A-Z]:\\)[{_ALNUM}_.-]+(?:[/\\][{_ALNUM}_.-]+)+(?<!\.)",
    "template": r"[$%#]?\{\{[^{}]{0,200}\}\}|\{%.{0,200}?%\}|[$%#]?\{[^{}\s]*\}|&#?\w{2,8};",
    "printf": (
        rf"(?<!\d){_PRINTF}(?:[a-z]{{1,2}}{_ENDS})?|{_PRINTF}{_ENDS}|(?<!\d)%L?\d\d?(?!\d)|%%"
    ),
    "name": rf"{_STARTS}(?:[@#$][A-Za-z_][{_ALNUM}_]*|[A-Za-z]*_[{_ALNUM}_]*[A-Za-z_])",
    "code": r"`[^`]{1,200}`|\\[ntr]",
    "symbol": rf"[\d#*]\ufe0f?\u20e3|[{_SYMBOL}](?! ?\d)[{_SYMBOL_TAIL}]*",
    "telephone": rf"{_STARTS}\+\d\d?\d? ?\(?\d[\d ()/-]{{5,20}}\d(?![.,]?\d)",
    "serial": (
        rf"{_STARTS}(?=[A-Z-]{{0,40}}\d)(?=[\d-]{{0,40}}[A-Z]){_CAPITALS}(?:-{_CAPITALS}){{1,9}}{_ENDS}"
    ),
    "hash": (
        rf"{_STARTS}(?=[a-f]{{0,40}}\d)(?=[\d-]{{0,40}}[a-f])[\da-f]{{7,}}+(?:-[\da-f]++)*{_ENDS}"
    ),
    "number": (
        rf"(?:[<>≤≥] ?)?(?:(?<![{_ALNUM})\]-])[-+\u2212\u2013](?=[\d{_CURRENCY}]))?"
        rf"(?:[{_SYMBOL}] ?|#)?"
        rf"(?:{_STARTS}{_NUMBER}|{_DIGIT}+)(?:(?:{_JOINT})(?={_DIGIT}){_NUMBER})*"
        rf"(?:,[-\u2013](?= ?[{_CURRENCY}]))?"
        rf"(?: ?(?:[%‰{_CURRENCY}](?![\d{_LETTER}{{])|° ?[CF]{_ENDS}|[°{_UNIT_SIGNS}]))?"
        rf"(?: (?:{_UNITS}){_ENDS})?(?:{_PER})?"
    ),
    "itself": f"[{re.escape(STAND_INS)}]",
}
# Not compiled here: that would slow every start, and many inputs never need it.
_ANY = "|".join(f"({pattern})" for pattern in KINDS.values())
_NAMES = list(KINDS)
# Every kind has one of these. Most lines have none, which this finds out much sooner.
_SIGN = re.compile(rf"{_DIGIT}|[@#_{{%<&/\[\]{re.escape(STAND_INS)}{_SYMBOL}]|[.:][^\s.]")

_ORDINAL = re.compile(r"\d{1,3}(?:\. ?[-\u2013] ?\d{1,3})?")  # without its last stop
# German writes its nouns in capitals, so only the words around "17." tell whether a sentence ends.
_MONTH = re.compile(
    r"(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|(?:Septem|Okto|Novem|Dezem)ber)\b", re.I
)
_STARTS_A_SENTENCE = re.compile(
    r"(?:Ein(?:e[mnrs]?)?|D(?:er|ie|as|u|ann)|[Ee]r|Sie|Es|[Ii]ch|[Ww]ir|Ihr|Aber)\b"
)
_BEFORE_AN_ORDINAL = re.compile(
    r"(?:^|\b(?:d(?:er|ie|as|em|en|es)|am|im|zum|zur|vom|beim|ins|ab|als|jede[mnrs]?"
    r"|(?:[dkms]?ein|ihr|unser|eue?r)(?:e[mnrs]?)?) |\d\. (?:und|bis|oder) )$",
    re.IGNORECASE,
)
_WITH_ORDINAL_STOPS = {"cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "nb", "nn", "no"}
_WITH_ORDINAL_STOPS |= {"pl", "sk", "sl", "sr", "tr"}


class Span(NamedTuple):
    start: int
    end: int
    kind: str  # one of KINDS, or "ordinal"


def find_spans(text: str, language: str = "") -> list[Span]:
    if not _SIGN.search(text):
        return []
    spans = []
    for match in re.finditer(_ANY, text):
        span = Span(*match.span(), _NAMES[(match.lastindex or 1) - 1])
        if span.kind == "number" and _is_ordinal(text, span, language):
            span = Span(span.start, span.end + 1, "ordinal")
        spans.append(span)
    return spans


def _is_ordinal(text: str, span: Span, language: str) -> bool:
    if language not in _WITH_ORDINAL_STOPS or not _ORDINAL.fullmatch(text, span.start, span.end):
        return False
    after = text[span.end + 2 : span.end + 14]
    if not (text.startswith(". ", span.end) and after[:1].isalpha()):
        return False
    if language != "de":
        return after[0].islower()
    if _STARTS_A_SENTENCE.match(after):
        return False
    if after[0].islower() or _MONTH.match(after):
        return True
    before = text[max(0, span.start - 12) : span.start]
    return span.start > 0 and bool(_BEFORE_AN_ORDINAL.search(before))
