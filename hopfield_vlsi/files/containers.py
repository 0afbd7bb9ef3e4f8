"""Formats that hold arrays by name. Declared sizes are checked first, and nothing is unpickled."""

import json
from collections.abc import Callable, Iterable, Iterator
from math import prod
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic
from scipy import sparse
lazy from openpyxl import load_workbook
lazy from scipy import io
lazy from scipy.io import matlab

from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.files.cells import Row
from hopfield_vlsi.files.headings import without_unit
from hopfield_vlsi.files.layout import find_table
from hopfield_vlsi.files.limits import MAX_FILE_BYTES, MAX_SIDE, MAX_VALUES, at_most, check_shape
from hopfield_vlsi.files.table import Table
from hopfield_vlsi.files.text import read_text

type Content = Table | sparse.coo_array
_MATLAB_NON_NUMBERS = ("char", "cell", "struct", "object", "function", "opaque")


def parse_container(path: Path, name: str | None, unit: str | None) -> Content:
    """Return the array called `name`, or the only one, from a file whose suffix is in FORMATS."""
    try:
        return FORMATS[path.suffix.lower()](path, name, unit)
    except InputError:
        raise
    except Exception as error:  # Each library has its own errors for a damaged file, and lists none.
        raise InputError(
            f"this is not a readable {path.suffix} file ({error!s:.120}); save it again"
        ) from None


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


def chosen_column(table: Table, name: str, path: Path) -> Table:
    """Return the column headed `name`, with or without the unit in its heading."""
    labels = table.column_labels or ()
    names = labels if name in labels else tuple(map(without_unit, labels))
    column = names.index(choose("named column", names, name, path))
    return table.columns(slice(column, column + 1))


def _content(array: Any) -> Content:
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
    return Table(values)


def _check_npy_header(stream: IO[bytes]) -> None:
    read = read_array_header_1_0 if read_magic(stream) == (1, 0) else read_array_header_2_0
    shape, _, dtype = read(stream)
    at_most(prod(shape), MAX_VALUES, "values")
    at_most(prod(shape) * dtype.itemsize, MAX_FILE_BYTES, "bytes")
    if dtype.hasobject:
        raise InputError("it holds pickled objects, which are never loaded; save an array of numbers")


def _npy(path: Path, name: str | None, unit: str | None) -> Content:
    with path.open("rb") as stream:
        _check_npy_header(stream)
    return _content(np.load(path, allow_pickle=False))


def _npz(path: Path, name: str | None, unit: str | None) -> Content:
    with ZipFile(path) as archive:
        names = [member.removesuffix(".npy") for member in archive.namelist()]
        is_sparse = name is None and {"format", "shape", "data"} <= set(names)
        wanted = names if is_sparse else [choose("array", names, name, path)]
        for member in wanted:
            with archive.open(f"{member}.npy") as stream:
                _check_npy_header(stream)
    if is_sparse:
        matrix = sparse.load_npz(path)
        if hasattr(matrix, "check_format"):
            matrix.check_format()
        return _content(matrix)
    with np.load(path, allow_pickle=False) as arrays:
        return _content(arrays[wanted[0]])


def _mat(path: Path, name: str | None, unit: str | None) -> Content:
    if matlab.matfile_version(str(path))[0] == 2:
        raise InputError("MATLAB's -v7.3 format is not read; save it with -v7")
    found = {
        key: (shape, kind) for key, shape, kind in matlab.whosmat(path) if kind not in _MATLAB_NON_NUMBERS
    }
    name = choose("array", found, name, path)
    shape, kind = found[name]
    check_shape(shape, 0 if kind == "sparse" else None)
    return _content(matlab.loadmat(path, variable_names=[name], spmatrix=False)[name])


def _mtx(path: Path, name: str | None, unit: str | None) -> Content:
    rows, columns, entries, form, _, _ = io.mminfo(path)
    check_shape((rows, columns), entries if form == "coordinate" else None)
    return _content(io.mmread(path, spmatrix=False))


def _xlsx(path: Path, name: str | None, unit: str | None) -> Content:
    with ZipFile(path) as archive:
        at_most(sum(member.file_size for member in archive.infolist()), MAX_FILE_BYTES, "unpacked bytes")
    with path.open("rb") as stream:
        sheets = load_workbook(stream, read_only=True, data_only=True).worksheets
        filled = {
            sheet.title: sheet for sheet in sheets if any(row.pattern for row in _sheet_rows(sheet, unit))
        }
        if name and len(filled) == 1 and name.lower() not in (sheet.title.lower() for sheet in sheets):
            return chosen_column(find_table(_sheet_rows(filled.popitem()[1], unit), unit), name, path)
        return find_table(_sheet_rows(filled[choose("sheet", filled, name, path)], unit), unit)


def _sheet_rows(sheet: Any, unit: str | None) -> Iterator[Row]:
    # The size that a sheet declares counts formatted empty cells, so count the cells as they come.
    sheet.reset_dimensions()
    count = 0
    for line, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        count += len(cells)
        check_shape((line,), count)
        if cells:
            yield Row.of(line, cells, unit)


def _json(path: Path, name: str | None, unit: str | None) -> Content:
    text = read_text(path)
    at_most(text.count(","), MAX_VALUES, "values")
    at_most(text.count("[") + text.count("{"), MAX_SIDE, "rows")
    data = json.loads(text)
    rows = _listed(_json_member(data, name, path) if isinstance(data, dict) else data)
    if rows and all(isinstance(row, dict) for row in rows):
        rows = [list(rows[0]), *([row.get(key) for key in rows[0]] for row in rows)]
    cells = (["null" if cell is None else cell for cell in _listed(row)] for row in rows)
    return find_table((Row.of(line, row, unit) for line, row in enumerate(cells, 1)), unit)


def _json_member(data: dict[str, Any], name: str | None, path: Path) -> Any:
    """Return an object's chosen array, or its rows if it holds columns x and y, or maps names to points."""
    lists = {key: value for key, value in data.items() if isinstance(value, list)}
    if name is None and {"x", "y"} <= lists.keys():
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if name is None and len(lists) > 2 and all(np.shape(value) == (2,) for value in lists.values()):
        return [{"name": key, "x": x, "y": y} for key, (x, y) in lists.items()]
    return data[choose("array", lists if name is None else data, name, path)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


FORMATS: dict[str, Callable[[Path, str | None, str | None], Content]] = {
    ".npy": _npy,
    ".npz": _npz,
    ".mat": _mat,
    ".mtx": _mtx,
    ".xlsx": _xlsx,
    ".xlsm": _xlsx,
    ".json": _json,
}
