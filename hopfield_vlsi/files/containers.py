"""Formats that hold arrays by name. Declared sizes are checked first, and nothing is unpickled."""

from collections.abc import Callable, Iterator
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

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cells import Row
from hopfield_vlsi.files.layout import find_table
from hopfield_vlsi.files.limits import MAX_FILE_BYTES, MAX_VALUES, at_most, check_shape
from hopfield_vlsi.files.stored import Content, choose, chosen_column, content_of
lazy from hopfield_vlsi.files.json_tables import parse_json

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
    return content_of(np.load(path, allow_pickle=False))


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
        return content_of(matrix)
    with np.load(path, allow_pickle=False) as arrays:
        return content_of(arrays[wanted[0]])


def _mat(path: Path, name: str | None, unit: str | None) -> Content:
    if matlab.matfile_version(str(path))[0] == 2:
        raise InputError("MATLAB's -v7.3 format is not read; save it with -v7")
    found = {
        key: (shape, kind) for key, shape, kind in matlab.whosmat(path) if kind not in _MATLAB_NON_NUMBERS
    }
    name = choose("array", found, name, path)
    shape, kind = found[name]
    check_shape(shape, 0 if kind == "sparse" else None)
    return content_of(matlab.loadmat(path, variable_names=[name], spmatrix=False)[name])


def _mtx(path: Path, name: str | None, unit: str | None) -> Content:
    rows, columns, entries, form, _, _ = io.mminfo(path)
    check_shape((rows, columns), entries if form == "coordinate" else None)
    return content_of(io.mmread(path, spmatrix=False))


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


FORMATS: dict[str, Callable[[Path, str | None, str | None], Content]] = {
    ".npy": _npy,
    ".npz": _npz,
    ".mat": _mat,
    ".mtx": _mtx,
    ".xlsx": _xlsx,
    ".xlsm": _xlsx,
    ".json": parse_json,
    ".jsonl": parse_json,
}
