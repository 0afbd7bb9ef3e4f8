"""Splitting text into cells: comments, the separator and the decimal mark."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cells import DASHES, Row, decimal_marks, number
from hopfield_vlsi.files.layout import find_table
from hopfield_vlsi.files.limits import MAX_SIDE, at_most, check_shape
from hopfield_vlsi.files.table import Table

_SPACE = " "
_SEPARATORS = (",", ";", "\t", "|", _SPACE)
_SAMPLE_LINES, _SAMPLE_LENGTH = 30, 200
_COMMENT_MARKS = "#%/=`"
# A spreadsheet's #N/A is a missing value, and "#," heads a column of row numbers.
_COMMENT = re.compile(r"^\s*(?:%|//|```|sep=.$|#(?![,;\t]|N/A|[A-Z/0]+[!?])).*|\s(?:# |% |// |#[a-z]).*")
_SPACED_DIGITS = re.compile(r"\d \d")
_NUMBER_AND_WORD = re.compile(r" *[-+.\d]+ +[^\W\d_]+")
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]++|"")*+"(?![^\s,;|])')


def parse_text(text: str, unit: str | None, one_column: bool = False) -> Table:
    """Return the table in `text`. With `one_column`, a comma can only be a decimal mark."""
    at_most(text.count("\n"), MAX_SIDE, "lines")
    lines = _lines(text)
    filled = [line for line in lines if line]
    separator = "\t" if one_column else _separator(filled, unit)
    check_shape((len(filled), _width(max(filled, key=len, default=""), separator)))
    mark = _decimal_mark(lines, separator)
    table = _plain_table(filled, separator, mark) or find_table(_rows(lines, separator, unit, mark), unit)
    comments = takewhile(_COMMENT.match, filter(None, text[:10_000].split("\n")))
    return replace(table, titles=(*comments, *table.titles))


def cells_by_line(text: str) -> dict[int, list[str]]:
    """Return the cells of each filled line, by its number, for a table that may hold nothing but words."""
    at_most(text.count("\n"), MAX_SIDE, "lines")
    lines = {at: line for at, line in enumerate(_lines(text), 1) if line}
    last = re.sub('"[^"]*"', "", next(reversed(lines.values()), ""))
    separator = next((mark for mark in "\t;|," if mark in last), _SPACE)
    return {at: [cell.strip() for cell in _split(line, separator)] for at, line in lines.items()}


def _lines(text: str) -> list[str]:
    """Return the lines with comments blanked. A row with a quoted cell of two lines is put on the first."""
    for space in "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\x1a":
        text = text.replace(space, " ")
    lines = _with_quoted_lines_joined(text) if '"' in text else text.split("\n")
    if _may_hold_comment(text):
        lines = [_COMMENT.sub("", line) if _may_hold_comment(line) else line for line in lines]
    return [line.rstrip(" \t,;") for line in lines]


def _with_quoted_lines_joined(text: str) -> list[str]:
    lines: list[str] = []
    for row in _QUOTED.sub(lambda cell: cell[0].replace("\n", "\0"), text).split("\n"):
        lines += [row.replace("\0", " "), *[""] * row.count("\0")]
    return lines


def _may_hold_comment(text: str) -> bool:
    return any(mark in text for mark in _COMMENT_MARKS)


def _width(line: str, separator: str) -> int:
    return len(line.split(maxsplit=MAX_SIDE)) if separator == _SPACE else line.count(separator) + 1


def _separator(lines: list[str], unit: str | None) -> str:
    """Return the separator that leaves the most digits in cells that are numbers; the first, on a tie."""
    sample = [line[:_SAMPLE_LENGTH] for line in lines[:: len(lines) // _SAMPLE_LINES + 1]]

    def digits_read(separator: str) -> int:
        cells = (cell for line in sample if _width(line, separator) > 1 for cell in _split(line, separator))
        # Where commas part cells, no space groups thousands: "0,5 100,25" is two numbers.
        whole = (cell for cell in cells if separator != "," or not _SPACED_DIGITS.search(cell))
        return sum(sum(map(str.isdigit, cell)) for cell in whole if not np.isnan(number(cell, unit, ".")))

    if unit and 2 * sum(bool(_NUMBER_AND_WORD.fullmatch(line)) for line in sample) > len(sample):
        return "\t"
    scores = {separator: digits_read(separator) for separator in _SEPARATORS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else "\t"


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == _SPACE else separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def _decimal_mark(lines: list[str], separator: str) -> str:
    """Return the decimal mark, told by the first number that allows only one."""
    if not any(('"' if separator == "," else ",") in line for line in lines):
        return "."
    doubtful = ""
    for at, line in enumerate(lines, 1):
        for cell in (cell.strip() for cell in _split(line, separator) if "," in cell or "." in cell):
            marks = decimal_marks(cell)
            if len(marks) == 1:
                return marks[0]
            if marks and "," in cell:
                doubtful = doubtful or f"line {at} holds {cell!r}"
    if doubtful and separator != ";":
        raise InputError(f"{doubtful}, whose comma may mark decimals or thousands; use a point, or no comma")
    return "," if doubtful else "."


def _plain_table(lines: list[str], separator: str, mark: str) -> Table | None:
    """Return the table at NumPy's speed, if it is nothing but numbers."""
    if not lines or (mark == "," and (separator == "," or any("." in line for line in lines))):
        return None
    pointed = (line.replace(",", ".") for line in lines) if mark == "," else lines
    try:
        values = np.loadtxt(pointed, delimiter=separator.strip(_SPACE) or None, comments=None, ndmin=2)
    except ValueError:
        return None
    return None if np.isnan(values).any() else Table(values)


def _rows(lines: list[str], separator: str, unit: str | None, mark: str) -> Iterator[Row]:
    for at, line in enumerate(lines, 1):
        cells = _split(line, separator)
        row = Row.of(at, cells, unit, mark)
        if separator == _SPACE and row.pattern and len(row.texts) > 1:
            row = Row.of(at, _with_words_joined(cells, row), unit, mark)
        yield row


def _with_words_joined(cells: list[str], row: Row) -> list[str]:
    """Make one cell of a name such as New York. A dash before a number is a cell of its own."""

    def stands_alone(k: int) -> bool:
        return row.has_number(k) or (cells[k] in DASHES and row.has_number(k + 1))

    runs = groupby(range(len(cells)), key=lambda k: k if stands_alone(k) else None)
    return [" ".join(cells[k] for k in run) for _, run in runs]
