"""Pairs from a translation memory. The parser fetches no DTD and no external entity."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, iterparse

from renewnat.stages.data.sources.columns import Columns
from renewnat.stages.data.sources.records import record_pairs
from renewnat.stages.data.sources.text import File, Pairs

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
NATIVE_CODE = {"bpt", "ept", "it", "ph", "ut"}
DECLARATION = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)""")
# Native code that parts words: by the type that TMX or XLIFF gives it, or by what it says.
BREAK_TYPE = re.compile(r"(x-)?([lpc]b|br|tab|.*(break|newline|return|space))", re.IGNORECASE)
BREAK_CODE = re.compile(
    r"""
    ^\s+$ | &(nbsp|\#0*(9|10|13|32|160)|\#x0*(9|a|d|20|a0));
    | </?(\w+:)?(br|hr|p|div|li|[uod]l|d[td]|t[dhr]|h[1-6]|lb|cr|tab|[\w-]*break)(?![\w:-])
    | \\(line|par|tab|cell|page|[nrt~])(?![a-z])
    | (type|val|equiv-text)="((x-)?(lb|br|tab)|\s+)"
    """,
    re.IGNORECASE | re.VERBOSE,
)


def tmx_pairs(file: File, columns: Columns) -> Pairs:
    return record_pairs(file, columns, enumerate(_units(file), start=1), "unit")


def _units(file: File) -> Iterator[list[tuple[str, str]]]:
    parents: list[Element] = []
    with file.open() as stream:
        try:
            for event, element in iterparse(_as_declared(stream), events=("start", "end")):
                if event == "start":
                    element.tag = element.tag.rpartition("}")[2]  # without its namespace
                    if not parents and element.tag != "tmx":
                        raise file.error(f"its root is <{element.tag}>. Export it as TMX.")
                    parents.append(element)
                elif parents.pop().tag == "tu":
                    yield [_variant(variant) for variant in element.iterfind("tuv")]
                    parents[-1].remove(element)
        except (ParseError, ValueError, LookupError, RecursionError) as error:
            raise file.error(f"not valid XML ({error}). Export it again, as UTF-8 TMX.") from None


def _as_declared(stream: Any) -> IO[Any]:
    """The parser's own decoders leave out all that take several bytes, such as Shift_JIS."""
    declared = DECLARATION.match(stream.peek(200))
    return io.TextIOWrapper(stream, declared[1].decode()) if declared else stream


def _variant(variant: Element) -> tuple[str, str]:
    language = variant.get(XML_LANG) or variant.get("lang", "")
    return language, " ".join(map(_words, variant.iterfind("seg")))


def _words(element: Element) -> str:
    if element.tag in NATIVE_CODE:
        kind = element.get("type") or element.get("ctype", "")
        return " " if BREAK_TYPE.fullmatch(kind) or BREAK_CODE.search(element.text or "") else ""
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
