"""The one reader of matrices, vectors and tables; docs/files.md lists the forms that it takes.

A path may end in ``:NAME`` to choose an array, a sheet or a column. With a `unit`, cells may be
quantities such as ``4.7k``.
"""

from collections.abc import Iterator
from pathlib import Path

from scipy import sparse

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.containers import FORMATS, Content, choose, parse_container
from hopfield_vlsi.files.delimited import parse_text
from hopfield_vlsi.files.layout import Table
from hopfield_vlsi.files.limits import check_shape
from hopfield_vlsi.files.text import existing, located, read_text
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.weights import square

__all__ = ["Table", "read_matrix", "read_table", "read_text", "read_vector"]


def read_table(path: str | Path, unit: str | None = None) -> Table:
    """Return the numbers in a file, with any names of rows and columns.

    Row or column numbers are dropped only where a header shows what they are. A caller who knows the
    shape to expect can drop others with `Table.without_index` and `Table.without_numbered_header`.
    """
    file, name = _source(path)
    with located(file):
        table = _dense(_content(file, name, unit))
        if _is_text(file) and table.values.shape[1] == 2 and (rest := _without_size_line(table)):
            raise InputError(
                f"the first row, {len(rest.values)} and 2, may be data or the table's size; "
                "put a header row above it if it is data, or delete it"
            )
        return table


def read_matrix(path: str | Path, unit: str | None = None) -> Array | sparse.csr_array:
    """Return a square matrix, which is sparse if the file's is."""
    file, name = _source(path)
    with located(file):
        content = _content(file, name, unit)
        if not isinstance(content, Table):
            return square("the matrix", content)
        table = next((t for t in _readings(content, file) if len(set(t.values.shape)) == 1), content)
        rows, columns = table.row_labels, table.column_labels
        if rows and columns and rows != columns and sorted(rows) == sorted(columns):
            raise InputError("the rows and the columns have the same names in another order; sort them alike")
        return square("the matrix", table.values)


def read_vector(path: str | Path, unit: str | None = None, size: int | None = None) -> Array:
    """Return a row or a column as shape (N,). The `size` to expect, if known, settles what is a label."""
    file, name = _source(path)
    with located(file):
        tables = list(_vector_readings(file, name, unit))
        for values in (reading.values for table in tables for reading in _readings(table, file)):
            if min(values.shape) == 1 and size in (None, values.size):
                return values.reshape(-1)
        rows, columns = tables[0].values.shape
        if min(rows, columns) == 1:
            raise InputError(f"it has {rows * columns} values for {size} neurons; give one per neuron")
        labels = tables[0].column_labels
        choice = f", or choose a column as {file.name}:{labels[-1]}" if labels and _is_text(file) else ""
        raise InputError(f"it has {rows} x {columns} values; give one row or one column{choice}")


def _source(path: str | Path) -> tuple[Path, str | None]:
    file, _, name = str(path).rpartition(":")
    with located(path):
        if Path(file).suffix and not Path(path).is_file():
            return existing(file), name
    return existing(path), None


def _is_text(file: Path) -> bool:
    return file.suffix.lower() not in FORMATS


def _content(file: Path, name: str | None, unit: str | None) -> Content:
    if not _is_text(file):
        return parse_container(file, name, unit)
    table = parse_text(read_text(file), unit)
    if name is None:
        return table
    labels = table.column_labels or ()
    name = choose("named column", labels, name, file)
    return Table(table.values[:, [labels.index(name)]], table.row_labels, (name,))


def _dense(content: Content) -> Table:
    if isinstance(content, Table):
        return content
    check_shape(content.shape)
    return Table(content.toarray())


def _without_size_line(table: Table) -> Table | None:
    """Return the rest of a table whose first row could state the size of that rest."""
    first, rest = table.values[0].tolist(), table.values[1:]
    is_size = first in ([len(rest)], list(rest.shape)) and len(rest) > 1
    return Table(rest) if is_size and not (table.column_labels or table.row_labels) else None


def _readings(table: Table, file: Path) -> Iterator[Table]:
    """Yield a table as it stands, and then without what may be numbering. Binary arrays have none."""
    yield table
    if _is_text(file) or file.suffix.lower().startswith(".xls"):
        yield table.without_index()
        yield table.without_numbered_header()
        yield _without_size_line(table) or table


def _vector_readings(file: Path, name: str | None, unit: str | None) -> Iterator[Table]:
    yield _dense(_content(file, name, unit))
