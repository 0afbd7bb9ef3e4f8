"""Finding the numbers in a grid of cells, among titles, size lines, headers, labels and footers."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cells import ELISIONS, Row, elided
from hopfield_vlsi.files.irregular import with_last_numbers_as_names, with_units_in_header, with_zero_diagonal
from hopfield_vlsi.files.limits import check_shape
from hopfield_vlsi.files.quantities import is_unit
from hopfield_vlsi.files.table import Labels, Table, counts, is_index_name

_SUMMARY_NAMES = {"total", "totals", "grand total", "sum", "mean", "average"}
_COMMON_FACTOR = re.compile(r"[-+.,\deE]+ ?\*")


def find_table(lines: Iterable[Row], unit: str | None) -> Table:
    """Return the table in `lines`. Its body is the rows with the commonest pattern of numbers."""
    rows = [row for row in lines if row.pattern or row.texts]
    while len(rows) > 1 and _word(rows[-1].texts.get(0, "")) in _SUMMARY_NAMES:
        rows.pop()
    rows = with_zero_diagonal(with_last_numbers_as_names(rows))
    patterns = Counter(row.pattern for row in rows if row.pattern)
    if not patterns:
        seen = f", not {next(iter(rows[-1].texts.values()))!r:.40}" if rows else ""
        raise InputError(f"no numbers were found; give rows of numbers{f' in {unit}' if unit else ''}{seen}")
    pattern = max(patterns, key=lambda each: (patterns[each] * sum(each), sum(each)))
    check_shape((len(rows), sum(pattern)))
    layout = _Layout.of(pattern, rows)
    first = layout.first_of_body(rows)
    above, body = with_units_in_header(rows[:first]), layout.without_footer(rows[first:])
    for row in body:
        layout.check(row, unit)
    _check_no_factor(above)
    _check_size_line(above, body, len(layout.columns))
    table = layout.with_header(layout.table(body), above)
    labels = set(table.column_labels or ())
    cells = (map(row.label, range(len(row.values))) for row in above if row.texts)
    titles = (" ".join(cell for cell in row if cell not in labels).strip() for row in cells)
    return replace(table, titles=tuple(filter(None, titles)))


def _check_no_factor(above: list[Row]) -> None:
    """MATLAB's display, pasted into a sheet, would lose its common factor as a title."""
    for row in above:
        if _COMMON_FACTOR.fullmatch("".join(map(row.label, range(len(row.values))))):
            raise InputError(f"line {row.line} holds a common factor; multiply it into the numbers below it")


def _check_size_line(above: list[Row], body: list[Row], width: int) -> None:
    """Refuse rows past the square matrix that the line above them announces."""
    sizes = [row for row in above if not row.texts and row.numbers.tolist() in ([width], [width, width])]
    if sizes and len(body) > width > 1:
        extra = [str(row.line) for row in body[width:]]
        lines = " and ".join(extra) if len(extra) < 3 else f"{extra[0]} to {extra[-1]}"
        raise InputError(
            f"line {sizes[0].line} announces {width} rows, but more follow in line{'s' * (len(extra) > 1)} "
            f"{lines}; move those to a file of their own, or correct the size"
        )


def _word(label: str) -> str:
    return label.lower().rstrip(".:")


@dataclass(frozen=True)
class _Layout:
    """Which `columns` of the body hold numbers, and which one holds the rows' `names`."""

    pattern: bytes
    columns: list[int]
    names: int | None

    @classmethod
    def of(cls, pattern: bytes, rows: list[Row]) -> _Layout:
        alike = [row for row in rows if row.pattern == pattern]
        texts = Counter(column for row in alike for column in row.texts)
        names = min((column for column, count in texts.items() if 2 * count > len(alike)), default=None)
        return cls(pattern, np.flatnonzero(np.frombuffer(pattern, bool)).tolist(), names)

    def table(self, body: list[Row]) -> Table:
        columns = np.array(self.columns)
        labels = None if self.names is None else tuple(row.label(self.names) for row in body)
        has_suffix = any(row.suffixed for row in body)
        suffixed = np.array([np.isin(columns, row.suffixed) for row in body]) if has_suffix else None
        return Table(np.array([row.values[columns] for row in body]), labels, suffixed=suffixed)

    def first_of_body(self, rows: list[Row]) -> int:
        """Return where the body starts, past a numbered header, or a size line above a header, like it."""
        first, *rest = (k for k, row in enumerate(rows) if row.pattern == self.pattern)
        if len(rest) < 2:
            return first
        if self._is_numbered_header(rows[first]):
            return first + 1
        is_size = rows[first].numbers.tolist() in ([len(rest)], [len(rest), len(self.columns)])
        return rest[0] if is_size and not rows[first + 1].pattern else first

    def _is_numbered_header(self, row: Row) -> bool:
        """Whether `row` numbers the columns of a table whose rows have names."""
        if self.names is None or len(row.numbers) != len(self.columns) or not counts(row.numbers):
            return False
        return is_index_name(row.texts.get(self.names, "#"))

    def without_footer(self, body: list[Row]) -> list[Row]:
        """Drop closing remarks, but not a row whose numbers are all mistyped or left out."""
        while not (last := body[-1]).pattern:
            is_shaped = all(k in last.texts for k in self.columns) or list(last.texts) == [self.names]
            is_end = list(map(_word, last.texts.values())) in (["eof"], ["end"])
            if (is_shaped and not is_end) or any(map(last.has_failed_number, last.texts)):
                break
            body.pop()
        return body

    def check(self, row: Row, unit: str | None = None) -> None:
        """Refuse a row of the body that lacks a number, or has one too many."""
        for k, text in row.texts.items():
            if text in ELISIONS:
                raise elided(row.line)
            if k - 1 in self.columns and k not in self.columns:
                if unit is not None and is_unit(text):
                    raise InputError(
                        f"line {row.line} has {text!r} apart from its number; join them, as 4.7{text}"
                    )
                if row.has_failed_number(k) and any(map(str.isdigit, text)) and not text.isdecimal():
                    self._check_cell(row, k)
        if row.pattern != self.pattern:
            for k in self.columns:
                self._check_cell(row, k)
            if len(row.numbers) - (self.names is not None and row.has_number(self.names)) > len(self.columns):
                raise self._ragged(row)

    def _check_cell(self, row: Row, column: int) -> None:
        place = f"line {row.line}, column {column + 1}"
        if column in row.texts:
            raise InputError(f"{place} holds {row.texts[column]!r:.40}; give a number, written like 1234.5")
        if not row.has_number(column):
            raise InputError(f"{place} is empty; give every row {len(self.columns)} numbers, with 0 for none")

    def _ragged(self, row: Row) -> InputError:
        return InputError(
            f"line {row.line} has {len(row.numbers)} numbers and most lines have {len(self.columns)}; "
            "make them equal, with 0 for an empty cell"
        )

    def with_header(self, table: Table, above: list[Row]) -> Table:
        """Take the column labels from the rows `above`. None of those may be a damaged row of the body."""
        for row in reversed(above):
            if labels := self._header(row, table):
                table = replace(table, column_labels=labels)
                if is_index_name(labels[0]) and len(labels) > 1:
                    return table.first_column_as_labels()
                return table.without_index() if _word(labels[0]) in ("", "unnamed: 0") else table
            if not self._is_title(row, table):
                self.check(row)
                raise self._ragged(row)
        return table

    def _header(self, row: Row, table: Table) -> Labels:
        if any(map(row.has_failed_number, self.columns)):
            return None
        width = len(self.columns)
        has_index = len(table.values) > 1 and counts(table.values[:, 0])
        if row.pattern:
            labels = tuple(f"{label:g}" for label in row.numbers)
            if self._is_numbered_header(row):
                return labels
            has_corner = width > 3 or not row.has_number(self.columns[0])
            fits = len(labels) == width - 1 and has_index and has_corner and counts(row.numbers)
            return ("", *labels) if fits else None
        labels, texts = tuple(map(row.label, self.columns)), tuple(row.texts.values())
        if all(labels) and max(row.texts) <= max(self.columns[-1] + 1, self.names or 0):
            return labels
        if len(texts) == width:
            return texts
        # R and pandas leave the corner above the row numbers empty, or leave it out.
        is_heading = width > 2 or not labels[0]
        return ("", *texts) if len(texts) == width - 1 and has_index and is_heading else None

    def _is_title(self, row: Row, table: Table) -> bool:
        """Whether `row` states the table's size, or is words."""
        height, width = table.values.shape
        sizes = [height], [height, width], [height, width - 1], [height * width]
        failed = sum(map(row.has_failed_number, self.columns))
        if row.numbers.tolist() in sizes and row.numbers.max() > 1 and not failed:
            return True
        values = failed + sum(map(row.has_number, self.columns))
        words = " ".join(text for k, text in row.texts.items() if not row.has_failed_number(k)).split()
        if not values or not words:
            return not values
        if self.names is None:
            return 2 * values < len(self.columns) or (len(words) > 1 and not failed and words[1].isalpha())
        return values < len(self.columns) and len(row.texts) + len(row.numbers) > len(self.columns) + 1
