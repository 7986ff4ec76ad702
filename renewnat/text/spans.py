"""Spans that must stay unchanged: what they are, and where a line has them."""

import re
from typing import NamedTuple

STAND_INS = "^~|`*\\"  # in turn. Any vocabulary with byte fallback has them.
QUOTES = "\"'„“”«»\u201a\u2018\u2019\u2039\u203a「」『』"
PLAIN_QUOTES = str.maketrans("„“”«»\u201a\u2018\u2019\u2039\u203a\xb4", "\"\"\"\"\"''''''")
# Holds the place of words in brackets, which are translated apart. No input has a surrogate.
ASIDE = "\ud800([0-9]+)\ud800"

# Not \w, which would run on through a sentence in a script without spaces.
LETTER = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u0dff\u1e00-\u1fff"
_ALNUM = rf"\d{LETTER}"
_STARTS, _ENDS = rf"(?<![{_ALNUM}_])", rf"(?![{_ALNUM}_])"
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7a3"

_IN_PATH = rf"[!#-'*-;=?-Z\\^-~{LETTER}]"
_PATH = rf"(?:{_IN_PATH}|\({_IN_PATH}*\)|(?<=[/=#_])[{_UNSPACED}]+)*(?<![.,;:!?'*])"
_DOMAINS = "com|org|net|edu|gov|info|biz|io|ai|app|dev|eu|de|at|ch|uk|fr|it|nl|pl|ru|cn|jp|ca|au|br"
_FILES = "pdf|txt|csv|json|xml|html?|docx?|xlsx?|pptx?|zip|png|jpe?g|gif|svg|exe|py|js|md|ya?ml"

_CURRENCY = "$\xa2-\xa5\u20a0-\u20cf"
_UNITS = (
    "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|[kmc]?m[²³]?|mph|[km]?g|ml|kcal|kJ|[kMG]Wh?|[kKMGT]B"
    "|[kMG]?Hz|mAh|ms|px|[\xb5\u03bc][mgls]|[cdh]l|dB|k?V|mA|[hlLstW]"
)
_UNIT_SIGNS = "\u2103\u2109\u3380-\u33df"  # a whole unit in one character, such as ℃ or ㎡
_PER = rf"/(?:{_UNITS}|min){_ENDS}"
_DIGIT = r"[\d¼-¾²³¹\u2070\u2074-\u207b\u2080-\u2089\u2150-\u215e]"  # also raised, or a fraction
# A longer ending in small letters is a word, as in 10jährig.
_CODE = rf"[{LETTER}]{{0,30}}[\d₀-₉][{_ALNUM}₀-₉]{{0,200}}(?<![a-zäöüß]{{5}}){_ENDS}"
_NUMBER = rf"(?:{_CODE}|{_DIGIT}){_DIGIT}*"
_JOINT = r"[.,:'\u2019_]|\.? ?[-\u2013] ?| ?[+=/\u2212\xd7] ?| x | (?=\d{3}(?!\d))"
_CAPITALS = r"(?:[A-Z]{0,20}\d[A-Z\d]{0,40}|[A-Z]{1,5})"  # more letters alone would be a word
_PRINTF = r"%(?:\d\$|\(\w+\))?[-+0#]?\d{0,3}(?:\.\d+)?(?:hh?|ll?|[zL])?[sdiufFgGxXcp@]"

_SYMBOL = (
    f"{_CURRENCY}\xa7\xa9\xae\xb0\xb1\xd7\xf7\u203c\u2049\u2116\u2122\u2139\u2190-\u2bff\u3030\u303d"
    f"\u3297\u3299\U0001f000-\U0001faff{_UNIT_SIGNS}"
)
_SYMBOL_TAIL = "\ufe0e\ufe0f\u200d\u20e3\U000e0020-\U000e007f"

_NOT_TO_TRANSLATE = (
    r"(?:code|kbd|pre|script|style)[ >]|[^<>]{0,500}(?: translate=[\"']?no\b|\bnotranslate\b)"
)
_CONTENT = r"(?:(?!</?(?P=tag)\b).)*+"  # up to the next tag of the same name

KINDS = {
    "element": (
        rf"(?i:<(?={_NOT_TO_TRANSLATE})(?P<tag>[a-z][\w-]*+)[^<>]*(?<!/)>"
        rf"{_CONTENT}(?:<(?P=tag)\b{_CONTENT}</(?P=tag)>{_CONTENT})*+</(?P=tag)>)"
    ),
    "aside": ASIDE,
    "emoticon": (
        r"[:;]'?-?[()]++(?!\w)|(?<!\S)(?:[:;]-?[DPpOo/|*]|=[()]|<3|\^_+\^|-_-)(?![^\s.!?])"
        r"|[(\[][.!?…]+[)\]]"
    ),
    "markup": (
        r'</?[A-Za-z][^<>]{0,500}>|\]\((?:[^\s()]|\([^\s()]*+\))*+(?: "[^"]{0,500}")?\)|[][()]'
    ),
    "address": rf"(?i:(?:https?|ftp)://|{_STARTS}www\.)[{_ALNUM}]{_PATH}",
    "email": rf"(?<![{_ALNUM}_.+-])[{_ALNUM}_.+-]+@[{_ALNUM}-]+(?:\.[{_ALNUM}-]+)+",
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
        r"(?:[,.][-\u2013]{1,2}(?!\w))?"
        rf"(?: ?(?:[%‰{_CURRENCY}](?![\d{LETTER}{{])|° ?[CF]{_ENDS}|[°{_UNIT_SIGNS}]))?"
        rf"(?: (?:{_UNITS})(?!['\u2019-]\w){_ENDS})?(?:{_PER})?"
    ),
    "itself": f"[{re.escape(STAND_INS)}]",
}
# Not compiled here: that would slow every start, and many inputs never need it.
_ANY = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items())
# Every kind has one of these. Most lines have none, which this finds out much sooner.
_SIGN = re.compile(rf"{_DIGIT}|[@#_{{%<&/()\[\]{re.escape(STAND_INS)}{_SYMBOL}]|[.:;][^\s.]")

_ORDINAL = re.compile(r"\d{1,3}(?:\. ?[-\u2013] ?\d{1,3})?")  # without its last stop
# German writes its nouns in capitals, so only the words around "17." tell whether a sentence ends.
_AFTER_AN_ORDINAL = re.compile(
    r"(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|(?:Septem|Okto|Novem|Dezem)ber"
    r"|Jahrhunderts?)\b|(?:und|bis|oder) \d+\. ",
    re.IGNORECASE,
)
_BEFORE_AN_ORDINAL = re.compile(
    r"(?:\b(?:d(?:er|ie|as|em|en|es)|am|im|zum|zur|vom|beim|ins|jede[mnrs]?"
    r"|(?:[dkms]?ein|ihr|unser|eue?r)(?:e[mnrs]?)?) |\d\. (?:und|bis|oder) )$",
    re.IGNORECASE,
)
_STARTS_A_SENTENCE = re.compile(
    r"(?:[DKMS]?[Ee]in(?:e[mnrs]?)?|D(?:er|ie|as|a|ann)|Ihr|Und|I[mn]|Ist|Bist|Ha[st]?t|Wenn"
    r"|Bis|Bitte|Danke"
    r"|(?i:ich|du|er|sie|es|wir|man|aber|wie|was|wer|wann|warum|wo|woher|wohin))\b"
)
_WITH_ORDINAL_STOPS = {"cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "nb", "nn", "no"}
_WITH_ORDINAL_STOPS |= {"pl", "sk", "sl", "sr", "tr"}


class Span(NamedTuple):
    start: int
    end: int
    kind: str  # one of KINDS, "ordinal", or "foreign" for words with an unknown letter


def find_spans(text: str, language: str = "") -> list[Span]:
    if not _SIGN.search(text):
        return []
    spans = []
    for match in re.finditer(_ANY, text):
        span = Span(*match.span(), match.lastgroup or "")
        if span.kind == "number" and _is_ordinal(text, span, language):
            span = Span(span.start, span.end + 1, "ordinal")
        spans.append(span)
    return spans


def blanked(text: str, spans: list[Span]) -> str:
    """With a line break in place of each of the spans' characters."""
    characters = list(text)
    for start, end, _ in spans:
        characters[start:end] = "\n" * (end - start)
    return "".join(characters)


def _is_ordinal(text: str, span: Span, language: str) -> bool:
    if language not in _WITH_ORDINAL_STOPS or not _ORDINAL.fullmatch(text, span.start, span.end):
        return False
    after = text[span.end + 2 : span.end + 16]
    if not (text.startswith(". ", span.end) and after[:1].isalpha()):
        return False
    if language != "de":
        return after[0].islower() and not text.islower()
    if _AFTER_AN_ORDINAL.match(after):
        return True
    before = text[max(0, span.start - 12) : span.start]
    return bool(_BEFORE_AN_ORDINAL.search(before)) and not _STARTS_A_SENTENCE.match(after)
