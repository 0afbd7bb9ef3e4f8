"""Tables in JSON: rows, records, named arrays, and every orient of pandas' ``to_json``."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cells import Row
from hopfield_vlsi.files.layout import find_table
from hopfield_vlsi.files.limits import MAX_SIDE, MAX_VALUES, at_most, check_shape
from hopfield_vlsi.files.stored import choose, chosen_column
from hopfield_vlsi.files.table import Table, is_index_name
from hopfield_vlsi.files.text import read_text

_ORIENTS = ("columns", "index")
_SPLIT_KEYS = {"columns", "index", "data", "name", "index_names", "column_names"}
_SPACE = re.compile(r"\s*")


def parse_json(path: Path, name: str | None, unit: str | None) -> Table:
    """Return the table in a file of one document, or of one record a line."""
    text = read_text(path)
    at_most(text.count(","), MAX_VALUES, "values")
    at_most(text.count("[") + text.count("{"), MAX_SIDE, "rows")
    documents = list(_documents(text))
    data = documents[0] if len(documents) == 1 and path.suffix.lower() == ".json" else documents
    if isinstance(data, dict) and _holds_arrays(data, name):
        arrays = [key for key, value in data.items() if isinstance(value, list | dict)]
        key, _, rest = (name or "").partition("/") if name not in data else (name, "", "")
        data, name = data[choose("array", data if key else arrays, key or None, path)], rest or None
    orient = name if name in _ORIENTS and _is_nested(data) and name not in data else None
    table = _table(data, orient, unit, path)
    return table if orient or name is None else chosen_column(table, name, path)


def _documents(text: str) -> Iterator[Any]:
    decoder, start = json.JSONDecoder(), 0
    while space := _SPACE.match(text, start):
        if space.end() == len(text):
            return
        document, start = decoder.raw_decode(text, space.end())
        yield document


def _holds_arrays(data: dict[str, Any], name: str | None) -> bool:
    """Whether an object holds several things by name, and is not one table itself."""
    if _is_split(data) or _has_schema(data):
        return name in ("data", "index") and not _has_schema(data)
    is_table = name is None and (_is_series(data) or _are_axes(data) or _are_points(data))
    return not (is_table or _is_nested(data))


def _is_split(data: dict[str, Any]) -> bool:
    return isinstance(data.get("data"), list) and len(data) > 1 and data.keys() <= _SPLIT_KEYS


def _has_schema(data: dict[str, Any]) -> bool:
    return data.keys() == {"schema", "data"}


def _is_series(data: Any) -> bool:
    return isinstance(data, dict) and not any(isinstance(value, list | dict) for value in data.values())


def _is_nested(data: Any) -> bool:
    return isinstance(data, dict) and bool(data) and all(map(_is_series, data.values()))


def _lists(data: dict[str, Any]) -> dict[str, list[Any]]:
    return {key: value for key, value in data.items() if isinstance(value, list)}


def _are_axes(data: dict[str, Any]) -> bool:
    return {"x", "y"} <= _lists(data).keys()


def _are_points(data: dict[str, Any]) -> bool:
    lists = _lists(data).values()
    return len(lists) > 2 and all(len(each) == 2 and not isinstance(each[0], list) for each in lists)


def _table(data: Any, orient: str | None, unit: str | None, path: Path) -> Table:
    if not isinstance(data, dict):
        rows = _listed(data)
        if rows and all(isinstance(row, dict) for row in rows):
            return _frame(*_aligned(rows), None, unit)
        cells = (["null" if cell is None else cell for cell in _listed(row)] for row in rows)
        return find_table((Row.of(line, row, unit) for line, row in enumerate(cells, 1)), unit)
    if _is_split(data):
        columns = data.get("columns", [data.get("name") or ""])
        return _frame(columns, list(map(_listed, data["data"])), data.get("index"), unit)
    if _has_schema(data):
        keys = list(map(str, data["schema"].get("primaryKey", [])))
        index = [" ".join(str(row.pop(key)) for key in keys) for row in data["data"]]
        return _frame(*_aligned(data["data"]), index if keys else None, unit)
    if _is_series(data):
        return _frame([""], [[data[key]] for key in _ordered(data)], _ordered(data), unit)
    if _is_nested(data):
        outer = _ordered(data)
        inner, rows = _aligned([data[key] for key in outer])
        if (orient or _orient(outer, inner, rows, path)) == "index":
            return _frame(inner, rows, outer, unit)
        return _frame(outer, list(zip(*rows, strict=True)), inner, unit)
    lists = _lists(data)
    if _are_axes(data):
        return _frame(list(lists), list(zip(*lists.values(), strict=True)), None, unit)
    if _are_points(data):
        return _frame(["x", "y"], list(lists.values()), list(lists), unit)
    raise InputError("its arrays lie too deep; save the one that is wanted in a file of its own")


def _orient(outer: list[str], inner: list[str], values: list[list[Any]], path: Path) -> str:
    """Tell ``{column: {row: value}}``, which is pandas' default, from ``{row: {column: value}}``."""
    mixes_words_and_numbers = len({isinstance(value, str) for value in values[0] if value is not None}) > 1
    if mixes_words_and_numbers or {"x", "y"} <= set(inner) - set(outer):
        return "index"
    if _is_numbering(outer) and not all(map(str.isdecimal, inner)):
        raise InputError(
            f"{outer[0]!r} may be a row or a column; "
            f"give the orient that it was saved in, as {path.name}:index or {path.name}:columns"
        )
    return "columns"


def _aligned(records: list[dict[str, Any]]) -> tuple[list[str], list[list[Any]]]:
    keys = _ordered(dict.fromkeys(key for record in records for key in record))
    check_shape((len(records), len(keys)))
    return keys, [[record.get(key) for key in keys] for record in records]


def _ordered(given: Iterable[str]) -> list[str]:
    """Put numbered keys in order. JSON's have none, and a writer that sorts them puts "10" before "2"."""
    keys = list(given)
    return sorted(keys, key=int) if _is_numbering(keys) else keys


def _is_numbering(labels: Sequence[str]) -> bool:
    return any(set(labels) == set(map(str, range(first, first + len(labels)))) for first in (0, 1))


def _frame(headings: Sequence[Any], cells: Sequence[Sequence[Any]], index: Any, unit: str | None) -> Table:
    """Return the columns of numbers. A column of words, or else the `index`, names the rows."""
    labels = list(map(str, headings))
    if any(len(row) != len(labels) for row in cells) or len(index or cells) != len(cells):
        raise InputError("its rows, columns and index differ in length; save it again")
    rows = [Row.of(line, row, unit) for line, row in enumerate(cells, 1)]
    words = Counter(k for row in rows for k in row.texts if not row.has_failed_number(k))
    filled = Counter(k for row in cells for k, cell in enumerate(row) if cell is not None) if words else words
    names = sorted(k for k, count in words.items() if 2 * count > filled[k])
    names += [k for k, label in enumerate(labels) if is_index_name(label) and len(labels) > 1][:1]
    columns = np.setdiff1d(range(len(labels)), names).astype(int)
    if not rows or not columns.size:
        raise InputError(f"no numbers were found; give rows of numbers{f' in {unit}' if unit else ''}")
    values = np.array([row.values[columns] for row in rows])
    for row, k in np.argwhere(np.isnan(values))[:1]:
        found = json.dumps(cells[row][columns[k]])
        raise InputError(f"row {row + 1}, column {labels[columns[k]]!r:.40} holds {found:.40}; give a number")
    row_labels = [row.label(names[0]) for row in rows] if names else list(map(str, index or ()))
    suffixed = (
        np.array([np.isin(columns, row.suffixed) for row in rows]) if any(r.suffixed for r in rows) else None
    )
    headed = tuple(labels[k] for k in columns)
    return Table(values, tuple(row_labels) or None, headed if any(headed) else None, suffixed=suffixed)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
