"""Splitting text into cells: the separator, the decimal mark and comments."""

import csv
import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.layout import Row, Table, find_table, number
from hopfield_vlsi.files.limits import MAX_SIDE, at_most, check_shape

_SPACE = " "
_SEPARATORS = (",", ";", "\t", "|", _SPACE)
_SAMPLE_LINES, _SAMPLE_LENGTH = 30, 400
# A spreadsheet's #N/A is a missing value, and "#," heads a column of row numbers.
_COMMENT = re.compile(r"^\s*(?:%|//|sep=.$|#(?![,;\t]|N/A|[A-Z/0]+[!?])).*|\s(?:#|%|//)\s+\w.*")
_BRACKETED = re.compile(r"\s*(?:\w+\s*=\s*)?(?:(?:np\.)?array\()?\[([^a-df-zA-DF-Z]*)\][);\s]*")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d*)?"),
}
_FRACTIONAL = re.compile(r"[+-]?[\d.,' ]*([.,])\d+(?:[eE][+-]?\d+)?")
_PLAIN = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": " ", "\N{NARROW NO-BREAK SPACE}": " ", "\x1a": ""}
)


def parse_text(text: str, unit: str | None, one_column: bool = False) -> Table:
    """Return the table in `text`. With `one_column`, a comma can only be a decimal mark."""
    at_most(text.count("\n"), MAX_SIDE, "lines")
    lines = _lines(text)
    separator = ";" if one_column else _separator(lines, unit)
    filled = [line for line in lines if line]
    check_shape((len(filled), _width(max(filled, key=len, default=""), separator)))
    return _plain_table(filled, separator) or find_table(_rows(lines, separator, unit))


def _lines(text: str) -> list[str]:
    """Return the lines with comments blanked. A pasted MATLAB or NumPy literal gives a line a row."""
    if not text.isascii() or "\x1a" in text:
        text = text.translate(_PLAIN)
    if "[" in text[:100] and (literal := _BRACKETED.fullmatch(text)):
        rows = (
            literal[1].replace("\n", " ").split("]") if "[" in literal[1] else re.split("[;\n]", literal[1])
        )
        return [row.strip(" ,[") for row in rows]
    lines = text.split("\n")
    if any(mark in text for mark in "#%/="):
        lines = [_COMMENT.sub("", line) if any(mark in line for mark in "#%/=") else line for line in lines]
    return [line.rstrip() for line in lines]


def _width(line: str, separator: str) -> int:
    return len(line.split(maxsplit=MAX_SIDE)) if separator == _SPACE else line.count(separator) + 1


def _separator(lines: list[str], unit: str | None) -> str:
    """Return the separator that leaves the most digits in cells that are numbers; the first, on a tie."""
    filled = [line for line in lines if line]
    sample = [line[:_SAMPLE_LENGTH] for line in filled[:: len(filled) // _SAMPLE_LINES + 1]]

    def digits_read(separator: str) -> int:
        cells = (cell for line in sample for cell in _split(line, separator))
        numbers = (c for c in cells if _mark(c) or not np.isnan(number(c, unit)))
        return sum(character.isdigit() for cell in numbers for character in cell)

    present = [each for each in _SEPARATORS if any(each in line for line in sample)]
    return max(present, key=digits_read, default=_SPACE)


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == _SPACE else separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def _plain_table(lines: list[str], separator: str) -> Table | None:
    """Return the table at NumPy's speed, if it is nothing but numbers."""
    if not lines:
        return None
    try:
        values = np.loadtxt(
            lines, delimiter=None if separator == _SPACE else separator, comments=None, ndmin=2
        )
    except ValueError:
        return None
    return None if np.isnan(values).any() else Table(values)


def _rows(lines: list[str], separator: str, unit: str | None) -> Iterator[Row]:
    mark = _decimal_mark(lines, separator)
    for at, line in enumerate(lines, 1):
        cells = _split(line, separator)
        row = Row.of(at, cells, unit) if mark == "." else None
        if row is None or any(text[-1].isdigit() for text in row.texts.values()):
            cells = [_with_point(cell.strip(), mark) for cell in cells]
            row = Row.of(at, cells, unit)
        if separator == _SPACE and row.numeric and len(row.texts) > 1:
            row = Row.of(at, _with_words_joined(cells, row), unit)
        yield row


def _with_words_joined(cells: list[str], row: Row) -> list[str]:
    """Make one cell of a name such as New York."""
    runs = groupby(range(len(cells)), key=lambda k: k if any(c.isdigit() for c in cells[k]) and k else None)
    return [" ".join(cells[k] for k in run) for _, run in runs] if not row.has_number(0) else cells


def _mark(cell: str) -> str | None:
    """Return the last point or comma of a number."""
    match = _FRACTIONAL.fullmatch(cell.strip())
    if not match:
        return None
    other = "," if match[1] == "." else "."
    plain = sum(map(cell.strip().count, ".,' ")) == 1
    return match[1] if plain or any(_GROUPED[m].fullmatch(cell.strip()) for m in (match[1], other)) else None


def _decimal_mark(lines: list[str], separator: str) -> str:
    """Return the decimal mark, told by the first number that cannot be a group of thousands."""
    if not any(('"' if separator == "," else ",") in line for line in lines):
        return "."
    doubtful = None
    for at, line in enumerate(lines, 1):
        for cell in map(str.strip, _split(line, separator)):
            if mark := _mark(cell):
                other = "," if mark == "." else "."
                if not _GROUPED[other].fullmatch(cell):
                    return mark
                if cell.count(mark) > 1:
                    return other
                doubtful = doubtful or (mark == "," and f"line {at} holds {cell!r}")
    if doubtful and separator != ";":
        raise InputError(
            f"{doubtful}, where the comma may mark decimals or thousands; use a point, or no comma"
        )
    return "," if doubtful else "."


def _with_point(cell: str, mark: str) -> str:
    """Respell a number that has a decimal comma or groups of thousands."""
    if _GROUPED[mark].fullmatch(cell):
        return re.sub(r"[^-\d" + mark + "]", "", cell).replace(",", ".")
    if mark == "," and _mark(cell) == ",":
        return cell.replace(",", ".")
    return cell
