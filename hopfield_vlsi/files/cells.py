"""What one cell holds: a number, however it is spelt, or text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.quantities import quantity

DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")
ELISIONS = ("...", "\N{HORIZONTAL ELLIPSIS}", "\N{MIDLINE HORIZONTAL ELLIPSIS}", "\N{VERTICAL ELLIPSIS}")
_TRUTH = {"true": 1.0, "false": 0.0}
_OTHER_MARK = {".": ",", ",": "."}
_SPELLINGS = {
    mark: re.compile(rf"[+-]?(\d+|[1-9]\d{{0,2}}([{other}' ]\d{{3}})+)?(\{mark}\d+)?([eEdD][+-]?\d+)?(?<=\d)")
    for mark, other in _OTHER_MARK.items()
}
_SUFFIX = re.compile(r"[^\W\deE]|%")
_FAILED_NUMBER = re.compile(
    r"""\W*\d[\d.,]*\s*\S{0,4}                          # a number with a stray ending
    | (?!\d+[-/.]\d+[-/.]\d+)[-+.(]*\d[-+\de.,;\s]*     # several numbers, but not a date
    | nan | n/?a | null | none | \#[\w/]+[!?] | \#n/a | \?+""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Row:
    """One line of a file: its `values`, NaN where a cell holds no number, and the `texts` of such cells.

    The cells in the columns `suffixed` are quantities, such as ``4.7k``.
    """

    line: int
    values: Array
    texts: dict[int, str]
    suffixed: list[int]

    @classmethod
    def of(cls, line: int, cells: Sequence[Any], unit: str | None, mark: str | None = None) -> Row:
        values = np.array([number(cell, None, mark) for cell in cells], dtype=float)
        others = [k for k in np.flatnonzero(np.isnan(values)).tolist() if cells[k] is not None]
        if unit is not None:
            values[others] = [number(cells[k], unit, mark) for k in others]
        texts = {k: text for k in others if np.isnan(values[k]) and (text := str(cells[k]).strip())}
        return cls(
            line, values, texts, [k for k in others if k not in texts and _SUFFIX.search(str(cells[k]))]
        )

    @cached_property
    def pattern(self) -> bytes:
        """One byte a cell, 1 for a number, up to the last number."""
        return (~np.isnan(self.values)).tobytes().rstrip(b"\0")

    @property
    def numbers(self) -> Array:
        return self.values[~np.isnan(self.values)]

    def has_number(self, column: int) -> bool:
        return self.pattern[column : column + 1] == b"\1"

    def has_failed_number(self, column: int) -> bool:
        """Whether the cell is a missing or mistyped value, such as ``n/a`` or ``1.2.3``, and so no label."""
        return bool(_FAILED_NUMBER.fullmatch(self.texts.get(column, "")))

    def label(self, column: int) -> str:
        return f"{self.values[column]:.15g}" if self.has_number(column) else self.texts.get(column, "")


def elided(line: int) -> InputError:
    return InputError(f"values are left out at line {line}, shown as ...; print them all, or save the array")


def decimal_marks(text: str) -> list[str]:
    """Return the decimal marks with which `text` is a number: both for ``1,234``, none for a word."""
    return [
        mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(text) and text[0] not in "eEdD"
    ]


def number(cell: Any, unit: str | None, mark: str | None = None) -> float:
    """Return a cell's value, or NaN.

    It may be a quantity only if a `unit` is expected. `mark` is the file's decimal mark, if that is known.
    """
    if mark != "," or "." not in cell:
        try:
            return float(cell)
        except TypeError, ValueError, OverflowError:
            pass
    return _spelt_number(cell, unit, mark) if isinstance(cell, str) and cell else np.nan


def _spelt_number(text: str, unit: str | None, mark: str | None) -> float:
    text = " ".join(text.replace("\N{MINUS SIGN}", "-").split())
    marks = decimal_marks(text)
    if len(marks) == 2 and ("," in text or "." in text):
        if mark is None or "." in text:
            return np.nan
        marks = [mark]
    if marks:
        digits = re.sub(f"[{_OTHER_MARK[marks[0]]}' ]", "", text)
        return float(digits.replace(",", ".").lower().replace("d", "e"))
    if unit is not None:
        with suppress(InputError):
            return quantity(text, unit)
    return _TRUTH.get(text.lower(), np.nan)
