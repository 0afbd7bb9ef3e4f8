"""Finding the numbers in a grid of cells, among titles, size lines, headers and labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.limits import check_shape
from hopfield_vlsi.files.quantities import quantity
from hopfield_vlsi.model.arrays import Array

Labels = tuple[str, ...] | None
_INDEX_NAMES = {
    "#",
    "id",
    "idx",
    "index",
    "no",
    "nr",
    "name",
    "label",
    "city",
    "node",
    "neuron",
    "pattern",
    "row",
}
_TRUTH = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True, eq=False)
class Table:
    """`values` of shape (rows, columns), with the names that the file gave them, if any."""

    values: Array
    row_labels: Labels = None
    column_labels: Labels = None

    def transposed(self) -> "Table":
        return Table(self.values.T, self.column_labels, self.row_labels)

    def without_index(self) -> "Table":
        """Drop a first column that counts 0, 1, 2 ... or 1, 2, 3 ..., for a caller who knows it is no data."""
        return (
            self._first_column_as_labels()
            if self.values.shape[1] > 1 and _counts(self.values[:, 0])
            else self
        )

    def without_numbered_header(self) -> "Table":
        """Drop a first row that counts, likewise."""
        return self if self.column_labels else self.transposed().without_index().transposed()

    def _first_column_as_labels(self) -> "Table":
        labels = self.row_labels or tuple(f"{label:.15g}" for label in self.values[:, 0])
        return Table(self.values[:, 1:], labels, self.column_labels and self.column_labels[1:])


@dataclass(frozen=True, eq=False)
class Row:
    """One line of a file: its `values`, NaN where a cell holds no number, and the `texts` of such cells."""

    line: int
    values: Array
    texts: dict[int, str]

    @classmethod
    def of(cls, line: int, cells: Sequence[Any], unit: str | None) -> "Row":
        values = np.array([number(cell, unit) for cell in cells], dtype=float)
        others = ((k, cells[k]) for k in np.flatnonzero(np.isnan(values)).tolist())
        return cls(
            line,
            values,
            {k: str(cell).strip() for k, cell in others if cell is not None and str(cell).strip()},
        )

    @cached_property
    def numeric(self) -> bytes:
        """One byte a cell, 1 for a number, up to the last number."""
        return (~np.isnan(self.values)).tobytes().rstrip(b"\0")

    @property
    def numbers(self) -> Array:
        return self.values[~np.isnan(self.values)]

    def label(self, column: int) -> str:
        return f"{self.values[column]:.15g}" if self.has_number(column) else self.texts.get(column, "")

    def has_number(self, column: int) -> bool:
        return self.numeric[column : column + 1] == b"\1"


def number(cell: Any, unit: str | None) -> float:
    """Return a cell's value, or NaN. It may carry a prefix and a unit only if a `unit` is expected."""
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        if not isinstance(cell, str):
            return np.nan
    if unit is not None and cell.lstrip(" +-.")[:1].isdigit():
        try:
            return quantity(cell, unit)
        except InputError:
            return np.nan
    return _TRUTH.get(cell.strip().lower(), np.nan)


def find_table(lines: Iterable[Row]) -> Table:
    """Return the table in `lines`. Its body is the rows with the commonest pattern of numbers."""
    rows = [row for row in lines if row.numeric or row.texts]
    patterns = Counter(row.numeric for row in rows if row.numeric)
    if not patterns:
        raise InputError("no numbers were found; give one row of numbers a line")
    pattern = max(patterns, key=lambda each: (patterns[each] * sum(each), sum(each)))
    columns = np.flatnonzero(np.frombuffer(pattern, bool)).tolist()
    check_shape((len(rows), len(columns)))
    first = next(k for k, row in enumerate(rows) if row.numeric == pattern)
    body = _without_footer(rows[first:], columns)
    names = _name_column(body, columns)
    if names is not None and len(body) > 2 and names not in body[0].texts and _counts(body[0].numbers):
        first, body = first + 1, body[1:]
    for row in body:
        if row.numeric != pattern:
            _check_cells(row, columns, names)
    table = Table(
        np.array([row.values[columns] for row in body]),
        None if names is None else tuple(row.label(names) for row in body),
    )
    return _with_header(table, rows[:first], columns, names)


def _counts(values: Array) -> bool:
    return len(values) > 0 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def _name_column(body: list[Row], columns: list[int]) -> int | None:
    texts = Counter(column for row in body for column in row.texts)
    return min((k for k, count in texts.items() if 2 * count > len(body) and k not in columns), default=None)


def _without_footer(body: list[Row], columns: list[int]) -> list[Row]:
    """Drop closing remarks, but not a row whose numbers are all mistyped or left out."""
    while not body[-1].numeric:
        texts = body[-1].texts
        is_end = [text.upper() for text in texts.values()] in (["EOF"], ["END"])
        if not is_end and (all(k in texts for k in columns) or texts.keys() == body[0].texts.keys()):
            break
        body = body[:-1]
    return body


def _check_cells(row: Row, columns: list[int], names: int | None) -> None:
    for k in (k for k in columns if not row.has_number(k)):
        place = f"line {row.line}, column {k + 1}"
        if k in row.texts:
            raise InputError(f"{place} holds {row.texts[k]!r:.40}; give a number")
        raise InputError(f"{place} is empty; give every row {len(columns)} numbers, with 0 for none")
    if len(row.numbers) - (names is not None and row.has_number(names)) > len(columns):
        raise InputError(
            f"line {row.line} has {len(row.numbers)} numbers and most lines have {len(columns)}; "
            "make them equal, with 0 for an empty cell"
        )


def _with_header(table: Table, above: list[Row], columns: list[int], names: int | None) -> Table:
    """Take the column labels from the rows `above`. None of those may be a damaged row of the body."""
    for row in reversed(above):
        if labels := _header(row, table, columns):
            table = replace(table, column_labels=labels)
            corner = labels[0].lower().rstrip(".:")
            is_index = corner in _INDEX_NAMES or (
                corner in ("", "unnamed: 0") and _counts(table.values[:, 0])
            )
            return table._first_column_as_labels() if is_index and len(columns) > 1 else table
        if row.numeric and not _is_title(row, table, columns, names):
            _check_cells(row, columns, names)
            raise InputError(f"line {row.line} does not match the lines below it; delete or complete it")
    return table


def _header(row: Row, table: Table, columns: list[int]) -> Labels:
    labels = tuple(map(row.label, columns))
    if row.numeric:
        heads_an_index = (
            not row.has_number(columns[0]) and len(table.values) > 1 and _counts(table.values[:, 0])
        )
        return labels if all(labels[1:]) and heads_an_index and _counts(row.numbers) else None
    texts = tuple(row.texts.values())
    if all(labels) or (len(labels) > 1 and all(labels[1:])):
        return labels
    if len(texts) == len(columns):
        return texts
    # R and pandas leave out the corner above the row numbers.
    return ("", *texts) if len(texts) == len(columns) - 1 > 1 and _counts(table.values[:, 0]) else None


def _is_title(row: Row, table: Table, columns: list[int], names: int | None) -> bool:
    """Whether a row with a number in it states the table's size, or is mostly words."""
    height, width = table.values.shape
    stated = row.numbers.tolist()
    sizes = ([height], [height, width], [height, width - 1], *([[width]] if height == 1 else []))
    if stated in sizes and (len(stated) < width or height * width > 1):
        return True
    if names is not None and row.texts.keys() == {names}:
        return False
    return bool(row.texts) and 2 * sum(map(row.has_number, columns)) < max(len(columns), len(row.texts) + 1)
