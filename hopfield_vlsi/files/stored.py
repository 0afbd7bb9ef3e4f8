"""What the readers of arrays share: choosing one by name, parsing rows, and checking the result."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.files.cells import ELISIONS, elided, number
from hopfield_vlsi.files.headings import without_unit
from hopfield_vlsi.files.limits import MAX_SIDE, check_shape
from hopfield_vlsi.files.table import Table

type Content = Table | sparse.coo_array
type Line = tuple[int, str]
"""A line's number, and its text."""


def choose(what: str, names: Iterable[str], name: str | None, path: Path) -> str:
    """Return `name` if the file has it, or the only name there is."""
    found = list(names)
    if not found:
        raise InputError(f"it holds no {what} of numbers")
    if name is None and len(found) > 1:
        listed = ", ".join(found[:12]) + ", ..." * (len(found) > 12)
        raise InputError(f"it holds {len(found)} {what}s ({listed}); choose one as {path.name}:{found[0]}")
    if name is None or name in found:
        return name or found[0]
    if len(alike := [each for each in found if each.lower() == name.lower()]) == 1:
        return alike[0]
    raise unknown(what, name, found)


def chosen_array[T](arrays: Iterable[tuple[str, T]], name: str | None, path: Path) -> T:
    """Choose among arrays that a session printed. One whose name is taken already goes by its place."""
    found: dict[str, T] = {}
    for place, (key, array) in enumerate(arrays, 1):
        found[key if key and key not in found else str(place)] = array
    return found[choose("array", found, name, path)]


def chosen_column(table: Table, name: str, path: Path) -> Table:
    """Return the column headed `name`, with or without the unit in its heading."""
    labels = table.column_labels or ()
    names = labels if name in labels else tuple(map(without_unit, labels))
    column = names.index(choose("named column", names, name, path))
    return table.columns(slice(column, column + 1))


def content_of(array: Any, titles: Iterable[str] = ()) -> Content:
    """Return a dense array as a table of floats, and a sparse one as it is."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"it holds values of type {array.dtype}; save real numbers")
    if sparse.issparse(array):
        check_shape(array.shape, array.nnz)
        return sparse.coo_array(array, dtype=float)
    if array.ndim > 2 and (array := array.squeeze()).ndim > 2:
        raise InputError(f"its shape is {array.shape}; reshape it to rows and columns")
    values = np.asarray(array, dtype=float)
    values = values.reshape(-1, 1) if values.ndim < 2 else values
    if not values.size:
        raise InputError("the array is empty; save one with numbers in it")
    for row, column in np.argwhere(np.isnan(values))[:1]:
        raise InputError(f"entry [{row}][{column}] is nan; give a number")
    return Table(values, titles=tuple(titles))


def grid(rows: Sequence[Line], width: int | None = None) -> Array:
    """Return filled `rows` of numbers between spaces, shape (rows, width). Nothing is passed over."""
    if not rows:
        return np.zeros((0, width or 0))
    texts = [text for _, text in rows]
    check_shape((len(rows), len(max(texts, key=len).split(maxsplit=MAX_SIDE))))
    width = width or len(texts[0].split())
    check_shape((len(rows), width))
    with suppress(ValueError):
        values = np.loadtxt(texts, comments=None, ndmin=2)
        if values.shape[1] == width and not np.isnan(values).any():
            return values
    return np.array([_row(line, text.split(maxsplit=MAX_SIDE), width) for line, text in rows])


def _row(line: int, cells: list[str], width: int) -> Array:
    values = np.array([np.nan if "," in cell else number(cell, None, ".") for cell in cells])
    for k in np.flatnonzero(np.isnan(values))[:1]:
        if cells[k] in ELISIONS:
            raise elided(line)
        raise InputError(f"line {line} holds {cells[k]!r:.40}; give a real number, written like 1234.5")
    if len(cells) != width:
        raise InputError(f"line {line} has {len(cells)} numbers; give {width} in every row")
    return values


def sparse_entries(rows: Sequence[Line], shape: tuple[int, int], first: int) -> sparse.coo_array:
    """Return the matrix whose `rows` are ``i j value``, with i and j counted from `first`."""
    check_shape(shape, len(rows))
    values = grid(rows, 3)
    places = values[:, :2] - first
    for row, axis in np.argwhere((places < 0) | (places >= shape) | (places != np.floor(places)))[:1]:
        raise InputError(
            f"line {rows[row][0]} has the index {values[row, axis]:.15g}; "
            f"give a whole number from {first} to {shape[axis] - 1 + first:,}"
        )
    for row in np.flatnonzero(np.isinf(values[:, 2]))[:1]:
        raise InputError(f"line {rows[row][0]} has the value {values[row, 2]:g}; give a finite number")
    return sparse.coo_array((values[:, 2], tuple(places.T.astype(int))), shape=shape)


def scaled(values: Any, factor: float) -> Any:
    """Dividing by 1e4 rounds once, and multiplying by 1e-4 twice."""
    is_fraction = 1e-22 < factor < 1 and 1 / round(1 / factor) == factor
    return values / float(round(1 / factor)) if is_fraction else values * factor
