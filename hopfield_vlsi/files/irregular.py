"""Ways of typing a table that depart from a plain grid, each rewritten as the grid that it means."""

import re
from dataclasses import replace

import numpy as np

from hopfield_vlsi.files.cells import DASHES, Row
from hopfield_vlsi.files.quantities import is_unit
from hopfield_vlsi.files.table import counts, is_index_name

_NO_ENTRY = ("", "x", "X", *DASHES)
_UNIT_OF_PLACE = re.compile(r"(°|deg(rees?)?) ?[NE]?|km|mi(les)?", re.IGNORECASE)


def with_zero_diagonal(rows: list[Row]) -> list[Row]:
    """Write zeros along a matrix's diagonal if all of it is blank, or all of it struck out."""
    numeric = [row for row in rows if row.pattern]
    if len(numeric) < 3:
        return rows
    corner = len(numeric[-1].pattern)
    full, mark = numeric[-1].pattern + b"\1", numeric[-1].texts.get(corner, "")
    holes: dict[Row, int] = {}
    for row, column in zip(reversed(numeric), range(corner, -1, -1), strict=False):
        holed = (full[:column] + b"\0" + full[column + 1 :]).rstrip(b"\0")
        if not full[column] or row.pattern != holed or row.texts.get(column, "") != mark:
            break
        holes[row] = column
    if mark not in _NO_ENTRY or len(holes) < 3:
        return rows
    *below, top = holes
    if not mark and len(holes) == sum(full) and counts(top.numbers) and _are_numbered(below[::-1]):
        # The top gap may be the corner between row and column numbers. Counting from 1, so may distances.
        if top.numbers[0] == 1:
            return rows
        del holes[top]
    is_whole = len(holes) == sum(full) or (len(holes) == sum(full) - 1 and _are_numbered([*holes][::-1]))
    return [_with_zero(row, holes[row]) if row in holes else row for row in rows] if is_whole else rows


def _are_numbered(rows: list[Row]) -> bool:
    return counts(np.array([row.numbers[0] for row in rows]))


def _with_zero(row: Row, column: int) -> Row:
    values = np.append(row.values, np.nan)
    values[column] = 0
    return replace(row, values=values, texts={k: text for k, text in row.texts.items() if k != column})


def with_last_numbers_as_names(rows: list[Row]) -> list[Row]:
    """Make names of a last column that counts the rows under a heading such as ``id``."""
    last = next((len(row.pattern) - 1 for row in reversed(rows) if row.pattern), 0)
    numbered = [row for row in rows if row.has_number(last)]
    if last < 2 or len(numbered) < 3 or not any(is_index_name(row.texts.get(last, "")) for row in rows):
        return rows
    if not counts(np.array([row.values[last] for row in numbered])):
        return rows
    return [_with_text(row, last) if row.has_number(last) else row for row in rows]


def _with_text(row: Row, column: int) -> Row:
    values = row.values.copy()
    values[column] = np.nan
    return replace(row, values=values, texts=row.texts | {column: row.label(column)})


def with_units_in_header(above: list[Row]) -> list[Row]:
    """Join a row of units to the header over it, as ``R (kOhm)``."""
    if len(above) < 2 or any(row.pattern for row in above[-2:]):
        return above
    *titles, header, below = above
    units = {k: text.strip("()[]") for k, text in below.texts.items()}
    is_aligned = units.keys() <= header.texts.keys() and max(units) == max(header.texts) > 0
    if not is_aligned or not _are_units(list(units.values())):
        return above
    joined = {k: f"{header.texts[k]} ({unit})" for k, unit in units.items() if unit not in DASHES}
    return [*titles, replace(header, texts=header.texts | joined)]


def _are_units(words: list[str]) -> bool:
    """Whether most of `words` are units. Single letters that differ, such as A, F and M, are names."""
    if len(set(words)) > 1 and all(len(word) == 1 and word.isalpha() for word in words):
        return False
    known = [word for word in words if word in DASHES or is_unit(word) or _UNIT_OF_PLACE.fullmatch(word)]
    return 2 * len(known) > len(words)
