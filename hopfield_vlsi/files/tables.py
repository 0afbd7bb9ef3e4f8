"""The one reader of matrices, vectors and tables; docs/files.md lists the forms that it takes.

A path may end in ``:NAME`` to choose an array, a sheet or a column. With a `unit`, cells may be
quantities such as ``4.7k``.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array, dimensions
from hopfield_vlsi.core.weights import square
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.containers import FORMATS, parse_container
from hopfield_vlsi.files.delimited import parse_text
from hopfield_vlsi.files.headings import in_si
from hopfield_vlsi.files.limits import MAX_FILE_BYTES, check_shape
from hopfield_vlsi.files.literals import is_literal, parse_literal
from hopfield_vlsi.files.matlab import is_displayed, is_saved, parse_displayed, parse_saved
from hopfield_vlsi.files.stored import Content, chosen_column
from hopfield_vlsi.files.table import Labels, Table
from hopfield_vlsi.files.text import existing, located, read_text

_PRINTED = ((is_saved, parse_saved), (is_displayed, parse_displayed), (is_literal, parse_literal))


def read_table(path: str | Path, unit: str | None = None) -> Table:
    """Read the numbers in a file, with any names of rows and columns.

    Row or column numbers are dropped only where a header shows what they are. A caller who knows the
    shape to expect can drop others with `Table.without_index` and `Table.without_numbered_header`.

    Returns
    -------
    files.table.Table
        Its `values` in the SI `unit`, `row_labels` and `column_labels`.

    Examples
    --------
    >>> np.savetxt("corners.csv", ["supply,celsius", "1.62,125", "1.98,-40"], "%s")
    >>> table = hv.read_table("corners.csv")
    >>> table.column_labels, table.values.shape
    (('supply', 'celsius'), (2, 2))
    """
    file, name = _source(path)
    with located(file):
        table = _dense(_content(file, name, unit))
        if table.values.shape[1] == 2 and (rest := _without_size_line(table)) and delimited_text(file):
            raise InputError(
                f"the first row, {len(rest.values)} and 2, may be data or the table's size; "
                "put a header row above it if it is data, or delete it"
            )
        return in_si(table, unit)


def read_matrix(path: str | Path, unit: str | None = None) -> Array | sparse.csr_array:
    """Read a square matrix, such as weights, from any supported format.

    Returns
    -------
    (N, N) array or sparse array
        In the SI `unit`; sparse if the file's matrix is.

    Examples
    --------
    >>> hv.read_matrix("circuits/memory_weights.csv").shape
    (16, 16)
    """
    file, name = _source(path)
    with located(file):
        content = _content(file, name, unit)
        if not isinstance(content, Table):
            return square("the matrix", content)
        table = next((t for t in _readings(content, file) if len(set(t.values.shape)) == 1), None)
        if table is None:
            raise _wrong_shape(content, file, "a square matrix, one row and one column per neuron")
        return square("the matrix", _in_row_order(in_si(table, unit)))


def read_vector(path: str | Path, unit: str | None = None, size: int | None = None) -> Array:
    """Read one value per neuron from a row or a column. The `size` to expect settles what is a label.

    Returns
    -------
    (N,) array
        In the SI `unit`.

    Examples
    --------
    >>> np.savetxt("leaks.txt", ["10k", "4.7k"], "%s")
    >>> hv.read_vector("leaks.txt", "Ohm")
    array([10000.,  4700.])
    """
    file, name = _source(path)
    with located(file):
        decimals = _column_of_decimal_commas(file, unit, size) if name is None else None
        try:
            table = _dense(_content(file, name, unit))
            vector = _as_vector(table, file, unit, size)
        except InputError:
            if decimals is None:
                raise
            return decimals
        if decimals is not None and not table.column_labels and not np.array_equal(decimals, vector):
            raise InputError("its commas may mark decimals or part two columns; use points, or a header row")
        return vector


def row_names(path: str | Path, unit: str | None = None) -> Labels:
    """Return the names of a matrix's rows or of a vector's entries, if the file gives any."""
    file, name = _source(path)
    # Only a column of decimal commas fails here once it has been read as a vector, and that has no names.
    with suppress(InputError):
        if isinstance(table := _content(file, name, unit), Table):
            return table.column_labels if len(table.values) == 1 else table.row_labels or table.column_labels
    return None


def _source(path: str | Path) -> tuple[Path, str | None]:
    file, _, name = str(path).rpartition(":")
    with located(path):
        if Path(file).suffix and not Path(path).is_file():
            return existing(file), name
    return existing(path), None


def suffix_of(path: str | Path) -> str:
    """Return the suffix in lower case, without any ``:NAME``."""
    return Path(path).suffix.lower().partition(":")[0]


def is_text(path: str | Path) -> bool:
    """Octave and the Biq Mac library give text files MATLAB's suffix."""
    if suffix_of(path) != ".mat":
        return suffix_of(path) not in FORMATS
    with located(path), _source(path)[0].open("rb") as stream:
        head = stream.read(128)
    return b"\0" not in head and not head.startswith(b"MATLAB")


def delimited_text(path: str | Path, most: int = MAX_FILE_BYTES) -> str | None:
    """Return a text file's text, unless it holds printed arrays or `path` chooses a part of it."""
    file, name = _source(path)
    if name is not None or not is_text(file):
        return None
    text = read_text(file, most)
    return None if _printed_format(text) else text


def _printed_format(text: str) -> Callable[[str, str | None, Path], Content] | None:
    return next((parse for opens, parse in _PRINTED if opens(text)), None)


def _is_typed(file: Path) -> bool:
    """Whether a person may have laid the file out, with headings and numbering."""
    return suffix_of(file) in (".xlsx", ".xlsm") or delimited_text(file) is not None


def _content(file: Path, name: str | None, unit: str | None) -> Content:
    if not is_text(file):
        return parse_container(file, name, unit)
    text = read_text(file)
    if parse := _printed_format(text):
        return parse(text, name, file)
    table = parse_text(text, unit)
    return table if name is None else chosen_column(table, name, file)


def _dense(content: Content) -> Table:
    if isinstance(content, Table):
        return content
    check_shape(content.shape)
    return Table(content.toarray())


def _without_size_line(table: Table) -> Table | None:
    """Return the rest of a table whose first row could state the size of that rest."""
    first, rest = table.values[0].tolist(), table.values[1:]
    is_size = first in ([len(rest)], list(rest.shape)) and len(rest) > 1
    if not is_size or table.column_labels or table.row_labels:
        return None
    return table.transposed().columns(slice(1, None)).transposed()


def _readings(table: Table, file: Path) -> Iterator[Table]:
    """Yield a table as it stands, and then without what is evidently numbering or its size."""
    yield table
    if not _is_typed(file):
        return
    # A short run of 0, 1, 2 among other whole numbers is as likely to be data in the wrong shape.
    least = 4 if np.array_equal(table.values, table.values.round()) else 3
    if table.values.shape[0] >= least or table.column_labels:
        yield table.without_index()
    if table.values.shape[1] >= least:
        yield table.without_numbered_header()
    yield _without_size_line(table) or table


def _wrong_shape(table: Table, file: Path, wanted: str, by_name: bool = False) -> InputError:
    remedy = ""
    unnumbered = table.without_index().without_numbered_header()
    if unnumbered.values.size < table.values.size:
        remedy = ", and delete the first row or column if it only numbers the others"
    elif by_name and table.column_labels and table.values.shape[1] > 1:
        remedy = f", or choose a column as {file.name}:{table.column_labels[-1]}"
    return InputError(f"it has {dimensions(table.values.shape)} values; give {wanted}{remedy}")


def _in_row_order(table: Table) -> Array:
    """Return the values, with columns that bear the rows' names put in the rows' order."""
    rows, labels = table.row_labels or (), table.column_labels or ()
    if all(map(str.isdigit, rows)):
        labels = tuple(re.sub(r"^\D+", "", label) for label in labels)  # n3 is row 3's column
    columns = {label: k for k, label in enumerate(labels)}
    is_named = len(columns) == len(table.values) and columns.keys() == set(rows)
    return table.values[:, [columns[label] for label in rows]] if is_named else table.values


def _as_vector(table: Table, file: Path, unit: str | None, size: int | None) -> Array:
    for reading in _readings(table, file):
        if min(reading.values.shape) == 1 and size in (None, reading.values.size):
            return in_si(reading, unit).values.reshape(-1)
    count = "" if size is None else f" of {size}, one per neuron"
    raise _wrong_shape(table, file, f"one row or one column{count}", by_name=True)


def _column_of_decimal_commas(file: Path, unit: str | None, size: int | None) -> Array | None:
    """Read lines like ``0,25`` as one number each, if that gives `size` of them."""
    if size is not None and (text := delimited_text(file)) and "," in text:
        with suppress(InputError):
            table = parse_text(text, unit, one_column=True)
            if "," not in "".join(table.column_labels or ()):
                return _as_vector(table, file, unit, size)
    return None
