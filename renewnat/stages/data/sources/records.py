"""Pairs from records with named fields: flat, or under `translation` as Hugging Face has them."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import Any

from renewnat.files import check_unpacked
from renewnat.stages.data.sources.columns import Columns
from renewnat.stages.data.sources.header import HEAD
from renewnat.stages.data.sources.text import File, Numbered, Pairs
from renewnat.text.words import normalize

NESTED = "translation"
NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # JSON can spell half a character; UTF-8 cannot
# Numbers keep their spelling, and NaN is how pandas leaves a cell empty.
JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: "", strict=False)

Records = Iterator[tuple[int, Sequence[tuple[str, Any]]]]  # numbered lists of names and values


def _text(value: Any) -> str:
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list | dict) or NOT_TEXT.search(str(value)):
        raise ValueError(f"{value!a:.40} is not text")
    return json.dumps(value) if isinstance(value, bool) else str(value)


def record_pairs(file: File, columns: Columns, records: Records, unit: str) -> Pairs:
    head = list(islice(records, HEAD))
    pairs = _pairs(file, columns, chain(head, records), unit)
    for _, record in head:  # the first that has both languages stands for all
        names = [name for name, _ in record]
        if all(found := columns.candidates(names)):
            return columns.checked(file, pairs, names, [positions[0] for positions in found])
    return columns.checked(file, pairs, columns.languages, [0, 1])


def _pairs(file: File, columns: Columns, records: Records, unit: str) -> Pairs:
    """Each record has its own names. A language may be missing from some, but not from all."""
    seen: dict[str, None] = {}
    missing, number = {0, 1}, 0
    for number, record in records:
        names = [name for name, _ in record]
        found = columns.candidates(names)
        pair = ["", ""]
        for side, positions in enumerate(found):
            if not positions or positions == found[1 - side]:  # pt-BR is not both pt and pt_BR
                continue
            try:
                texts = [_text(record[position][1]) for position in positions]
            except ValueError as error:
                raise file.error(f"{error}. Mend it, or set `columns`.", number, unit) from None
            if len(texts) > 1 and len(set(map(normalize, texts))) > 1:
                raise file.error(columns.problem(names, side, several=True), number, unit)
            pair[side] = texts[0]
            missing.discard(side)
        if missing and len(seen) < 100:
            seen |= dict.fromkeys(names)
        yield Numbered(pair[0], pair[1], number)
    if missing and number:
        raise file.error(columns.problem(seen, min(missing)))


def jsonl_pairs(file: File, columns: Columns) -> Pairs:
    return record_pairs(file, columns, _json_records(file, columns), "line")


def _json_records(file: File, columns: Columns) -> Records:
    fix = "Save it as JSON Lines, with one whole object on each line."
    for number, line in enumerate(map(str.strip, file.lines()), start=1):
        if not line:
            continue
        if not line.startswith("{"):
            what = "a JSON array" if line.startswith("[") else "not a JSON object"
            raise file.error(f"{what}. {fix}", number)
        try:
            record = JSON.decode(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise file.error(f"not valid JSON ({cause}). {fix}", number) from None
        nested = record.pop(NESTED) if isinstance(record.get(NESTED), dict) else {}
        yield number, _fields(columns, nested, record)


def _fields(
    columns: Columns, nested: dict[str, Any], flat: dict[str, Any]
) -> list[tuple[str, Any]]:
    """Beside a `translation` that names a language, `id` is the record's, and not Indonesian."""
    if nested and any(columns.candidates(nested)):
        flat = {name: flat[name] for name in flat if name.lower() != "id" and name not in nested}
    return [*nested.items(), *flat.items()]


def parquet_pairs(file: File, columns: Columns) -> Pairs:
    import pyarrow.parquet  # slow to import

    def pairs(parquet: Any, needed: list[str]) -> Pairs:
        numbers = count(1)
        for batch in parquet.iter_batches(batch_size=512, columns=needed):
            table = pyarrow.Table.from_batches([batch]).flatten()
            first, second = (map(_text, table[path].to_pylist()) for path in needed)
            yield from map(Numbered, first, second, numbers)

    with file.open() as stream:
        try:
            parquet = pyarrow.parquet.ParquetFile(stream, page_checksum_verification=True)
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            size = sum(group.total_byte_size for group in groups)
            check_unpacked(file.name, size, file.path.stat().st_size)
            paths = parquet.schema_arrow.empty_table().flatten().column_names
            prefix = f"{NESTED}."
            nested = {path.removeprefix(prefix): path for path in paths if path.startswith(prefix)}
            fields = _fields(columns, nested, {p: p for p in paths if not p.startswith(prefix)})
            names = [name for name, _ in fields]
            positions = columns.positions(file, names)
            found = pairs(parquet, [fields[position][1] for position in positions])
            yield from columns.checked(file, file.in_proportion(found), names, positions)
        except (pyarrow.ArrowException, ValueError, KeyError) as error:
            raise file.error(
                f"not a Parquet file of text ({normalize(str(error))}). "
                "Check the file, `format` and `columns`."
            ) from error
