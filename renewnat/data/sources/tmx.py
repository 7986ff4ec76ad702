"""Pairs from a translation memory. The parser fetches no DTD and no external entity."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from renewnat.data.sources.columns import Columns
from renewnat.data.sources.records import record_pairs
from renewnat.data.sources.text import File, Pairs

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
NATIVE_CODE = {"bpt", "ept", "it", "ph", "ut"}


def tmx_pairs(file: File, columns: Columns) -> Pairs:
    return record_pairs(file, columns, enumerate(_units(file), start=1), "unit")


def _units(file: File) -> Iterator[list[tuple[str, str]]]:
    parents: list[Element] = []
    with file.open() as stream:
        try:
            for event, element in iterparse(stream, events=("start", "end")):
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


def _variant(variant: Element) -> tuple[str, str]:
    language = variant.get(XML_LANG) or variant.get("lang", "")
    return language, " ".join(map(_words, variant.iterfind("seg")))


def _words(element: Element) -> str:
    if element.tag in NATIVE_CODE:
        return ""
    return (element.text or "") + "".join(_words(child) + (child.tail or "") for child in element)
