"""Graphs and QUBOs, as lists of ``i j value`` entries or as matrices."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.delimited import parse_text
from hopfield_vlsi.files.doubts import ask
from hopfield_vlsi.files.edge_columns import edge_values, with_numbered_nodes
from hopfield_vlsi.files.limits import MAX_NODES, MAX_SIDE, at_most
from hopfield_vlsi.files.qubo_formats import parse_coefficients
from hopfield_vlsi.files.table import Labels
from hopfield_vlsi.files.tables import delimited_text, is_text, read_matrix, read_table, suffix_of
from hopfield_vlsi.files.text import located

_NUMBERS_ONLY = re.compile(r"[\s\"]*[-+\N{MINUS SIGN}]?\.?\d[-+\N{MINUS SIGN}\d\s.,;|\"eE]*(?:[#%].*)?")
_STARTS_WITH_NUMBER = re.compile(r"[\s\",;|]*[-+]?\.?\d")
_DIGIT = re.compile(r"\d")
_CELL = re.compile(r"[^\s,;|\"]+")
# DIMACS marks its lines with a letter, and NetworkX writes a weight as a dictionary.
_DIMACS = re.compile(r"^(?:c(?: .*)?$|p +[a-z]+ |e )", re.MULTILINE)
_NETWORKX = re.compile(r"\{(?:'weight': ([^,}]+))?\}")


@dataclass(frozen=True)
class _Entries:
    """Rows of ``i j`` or ``i j value``, the line of each, and whether they are `headed` as such."""

    values: Array
    lines: list[int]
    headed: bool = False

    @property
    def are_whole(self) -> bool:
        """Whether the first two columns could number nodes."""
        return all(k >= 0 and k.is_integer() for k in self.values[:, :2].flat)

    def matrix(self, size: int | None = None) -> sparse.csr_array:
        """Return the entries summed into a matrix. Nodes count from 1, or from 0 if there is a node 0."""
        if self.values.shape[1] not in (2, 3):
            raise InputError(f"line {self.lines[0]} is not an entry; give two node numbers and a value")
        nodes = self.values[:, :2]
        first = 0 if (nodes == 0).any() and (size is None or nodes.max() < size) else 1
        last = (size or MAX_NODES) - 1 + first
        for row, column in np.argwhere((nodes < first) | (nodes > last) | (nodes != np.floor(nodes)))[:1]:
            raise InputError(
                f"line {self.lines[row]} names node {nodes[row, column]:.15g}; "
                f"give a whole number from {first} to {last:,}"
            )
        values = self.values[:, 2] if self.values.shape[1] == 3 else np.ones(len(nodes))
        for row in np.flatnonzero(~np.isfinite(values))[:1]:
            raise InputError(f"line {self.lines[row]} has the value {values[row]:g}; give a finite number")
        i, j = nodes.T.astype(int) - first
        return sparse.csr_array((values, (i, j)), shape=(size or max(i.max(), j.max()) + 1,) * 2)


class _Listing:
    """The lines of a text file, of which `rows` are those that begin with a number, counted from 0."""

    def __init__(self, text: str) -> None:
        at_most(text.count("\n"), MAX_SIDE, "lines")
        self.lines = text.split("\n")
        rows = [k for k, line in enumerate(self.lines) if _STARTS_WITH_NUMBER.match(line)]
        # A title may begin with a number too.
        first = next((k for k, row in enumerate(rows) if _NUMBERS_ONLY.fullmatch(self.lines[row])), 0)
        self.rows = rows[first:]

    def cells(self, row: int) -> list[str]:
        return _CELL.findall(_bare(self.lines[self.rows[row]])) if row < len(self.rows) else []

    def counts(self, row: int) -> list[int]:
        """Return the whole numbers that make up a row; none if it is absent or holds anything else."""
        cells = self.cells(row)
        return list(map(int, cells)) if all(re.fullmatch(r"[0-9]{1,18}", cell) for cell in cells) else []

    def entries(self, start: int, stop: int) -> _Entries:
        """Parse the rows from `start` up to `stop`, and whatever lies between them."""
        top = self.rows[start - 1] + 1 if start else 0
        bottom = self.rows[stop] if stop < len(self.rows) else None
        values, headed = edge_values(parse_text("\n" * top + "\n".join(self.lines[top:bottom]), None))
        filled = [k for k, line in enumerate(self.lines[top:bottom], top + 1) if _DIGIT.search(_bare(line))]
        return _Entries(values, filled[-len(values) :], headed)

    def block(self, row: int, last: bool) -> tuple[sparse.csr_array, int]:
        """Return the matrix under the ``nodes entries`` line at `row`, and the row after its entries."""
        if row >= len(self.rows):
            raise InputError(
                f"the file ends at line {self.rows[-1] + 1}, before its last problem; it is cut short"
            )
        place = f"line {self.rows[row] + 1}"
        if len(self.counts(row)) != 2:
            raise InputError(
                f"{place} should hold a problem's size and its number of entries; check the count above"
            )
        size, count = self.counts(row)
        if not 0 < size <= MAX_NODES:
            raise InputError(f"{place} announces {size:,} nodes; give from 1 to {MAX_NODES:,}")
        stop = len(self.rows) if last else min(row + 1 + count, len(self.rows))
        entries = self.entries(row + 1, stop) if stop > row + 1 else _Entries(np.zeros((0, 3)), [])
        if len(entries.values) != count:
            raise InputError(
                f"{place} announces {count:,} entries, but there are {len(entries.values):,}, ending at line "
                f"{self.rows[stop - 1] + 1}; complete the file or correct the count"
            )
        return entries.matrix(size) if count else sparse.csr_array((size, size)), stop


def read_graph(path: str | Path) -> Any:
    """Read a graph from an edge list, with or without a ``nodes edges`` line, or from a matrix.

    Returns
    -------
    (N, N) array or sparse array
        The adjacency matrix, as `MaxCut` takes it.

    Examples
    --------
    >>> hv.read_graph("circuits/petersen.txt").shape
    (10, 10)
    """
    return read_named_graph(path)[0]


def read_named_graph(path: str | Path) -> tuple[Any, Labels]:
    """Read a graph as `read_graph` does, with its nodes' names.

    Returns
    -------
    adjacency : (N, N) array or sparse array
        The nodes count as they first appear.
    names : tuple of str or None
        None unless the edges are listed by name.

    Examples
    --------
    >>> np.savetxt("links.txt", ["cpu ram 3", "ram disk 1"], "%s")
    >>> hv.read_named_graph("links.txt")[1]
    ('cpu', 'ram', 'disk')
    """
    if (text := delimited_text(path)) is None:
        return _stored_graph(path), None
    with located(path):
        if stated := parse_coefficients(text, suffix_of(path)):
            if stated.spins is False:
                raise InputError("it holds a QUBO over 0/1, and no graph or spins; read it as a QUBO")
            return (_mirrored if stated.spins else _undirected)(stated.matrix), None
        text = _NETWORKX.sub(lambda found: found[1] or "1", text)
        text, names = with_numbered_nodes(
            _DIMACS.sub("", text) if re.search(r"^p +[a-z]+ +\d", text, re.MULTILINE) else text
        )
        listing = _Listing(text)
        if not names and _has_size_line(listing):
            return _undirected(listing.block(0, last=True)[0]), None
        entries = listing.entries(0, len(listing.rows))
        if entries.values.shape[1] == 1 < len(entries.values):
            raise InputError("its lines hold one number each; give two nodes a line, both named or numbered")
        if not names and not entries.headed and _is_adjacency(entries.values):
            return read_matrix(path), None
        return _undirected(entries.matrix()), names


def read_ising(path: str | Path) -> tuple[sparse.csr_array, Array]:
    """Read an Ising model from a graph in which each spin's loop is its field.

    Returns
    -------
    couplings : (N, N) sparse array
        J, with a zero diagonal.
    field : (N,) array
        h.

    Examples
    --------
    >>> hv.Ising(*hv.read_ising("circuits/petersen.txt")).size
    10
    """
    return couplings_and_field(read_graph(path))


def couplings_and_field(graph: Any) -> tuple[sparse.csr_array, Array]:
    matrix = sparse.csr_array(graph)
    return matrix - sparse.diags_array(matrix.diagonal()), matrix.diagonal()


def holds_spins(path: str | Path) -> bool:
    """Whether a file's variables are -1/+1. Those of any file but dimod's are 0/1, unless the user says."""
    with located(path):
        stated = parse_coefficients(delimited_text(path) or "", suffix_of(path))
        if stated and stated.spins is None:
            raise InputError(
                "it does not say whether its variables are 0/1 or spins; "
                "give --binary or --ising, or begin it with # vartype=BINARY or # vartype=SPIN"
            )
    return bool(stated and stated.spins)


def read_qubo(path: str | Path, index: int | None = None, maximize: bool | None = None) -> tuple[Any, bool]:
    """Read a QUBO from a matrix, a list of entries, or a dimod, qbsolv, Biq Mac or OR-Library file.

    `index` chooses among the problems of an OR-Library file, from 1; by default the first.

    Returns
    -------
    matrix : (N, N) array or sparse array
        Q.
    maximize : bool
        As given, or else whether the format means Q to be maximised, as OR-Library's does.

    Examples
    --------
    >>> np.savetxt("q.csv", [[-1, 3], [0, -2]], delimiter=",")
    >>> hv.Qubo(*hv.read_qubo("q.csv")).least_cost
    -2.0
    """
    with located(path):
        problems, maximised = _qubos(path)
        if index is not None and not 1 <= index <= len(problems):
            raise InputError(f"index is {index}; give from 1 to {len(problems)}")
        if maximize is None and maximised is None:
            ask(
                "a file of this form is minimised if it is Biq Mac's, and maximised if it is OR-Library's "
                "or MQLib's; give --minimize or --maximize, or set maximize to false or true",
                "the QUBO is maximised, as MQLib's are; if it is Biq Mac's, set maximize to false",
            )
            maximised = True
        return problems[(index or 1) - 1], bool(maximised if maximize is None else maximize)


def _qubos(path: str | Path) -> tuple[list[Any], bool | None]:
    """Return a file's problems and whether they are maximised, which is None if that cannot be told."""
    text = delimited_text(path) or ""
    if stated := parse_coefficients(text, suffix_of(path)):
        if stated.spins:
            raise InputError("its variables are spins, as its vartype says; read it as an Ising problem")
        return [stated.matrix], False
    listing = _Listing(text)
    if problems := _or_library(listing):
        is_counted = len(listing.counts(0)) == 1
        return problems, True if is_counted else False if suffix_of(path) == ".sparse" else None
    if listing.rows:
        entries = listing.entries(0, len(listing.rows))
        is_list = (
            entries.headed or len(entries.values) > 3 or (suffix_of(path) == ".coo" and entries.are_whole)
        )
        if entries.values.shape[1] == 3 and is_list:
            return [entries.matrix()], False
        if len(listing.rows) == 3 and entries.values.shape == (3, 3) and _may_be_entries(entries):
            remedy = "head the columns i, j and q if they are entries, or put a line with a 3 above a matrix"
            question = f"it may be a 3 x 3 matrix or the entries of another; {remedy}"
            if _are_all_pairs(entries.values[:, :2]):
                raise InputError(question)
            ask(question, f"three lines are read as a 3 x 3 matrix; {remedy}")
    if not text and is_text(path):
        # A printed array may be a list too. One that is not, however large, is read as a matrix.
        with suppress(InputError):
            if (values := read_table(path).values).shape[1] == 3 < len(values):
                return [_Entries(values, list(range(1, len(values) + 1))).matrix()], False
    return [read_matrix(path)], False


def _or_library(listing: _Listing) -> list[sparse.csr_array]:
    """Return the problems under a count of them, or the one under a size line; none in another format."""
    if len(listing.counts(0)) == 1 and len(listing.counts(1)) == 2 and len(listing.cells(2)) != 2:
        count, row = listing.counts(0)[0], 1
    elif len(listing.counts(0)) == 2 and len(listing.cells(1)) >= 3 and not _is_shape(listing):
        count, row = 1, 0
    else:
        return []
    problems = []
    for k in range(count):
        triangle, row = listing.block(row, last=k == count - 1)
        problems.append(_undirected(triangle))
    return problems


def _are_all_pairs(nodes: Array) -> bool:
    return sorted((nodes - nodes.min()).tolist()) == [[0, 0], [0, 1], [1, 1]] and nodes.min() in (0, 1)


def _may_be_entries(entries: _Entries) -> bool:
    """Whether three rows name three places in a matrix, in order or else unlike any usual Q."""
    values, places = entries.values, entries.values[:, :2].tolist()
    if len(set(map(tuple, places))) < 3 or not entries.are_whole:
        return False
    is_usual = np.array_equal(values, values.T) or not (
        np.tril(values, -1).any() and np.triu(values, 1).any()
    )
    return not is_usual or (places == sorted(places) and all(i <= j for i, j in places))


def _bare(line: str) -> str:
    return line.partition("#")[0].partition("%")[0]


def _is_shape(listing: _Listing) -> bool:
    """Whether the first row is the shape of a matrix below it that is too wide to be a list of entries."""
    return (
        listing.counts(0) == [len(listing.cells(1))] * 2
        and len(listing.cells(1)) == len(listing.rows) - 1 > 3
    )


def _has_size_line(listing: _Listing) -> bool:
    """Whether the first row is ``nodes edges``. Above edges with no weights, it could be an edge itself."""
    if len(listing.counts(0)) != 2 or _is_shape(listing):
        return False
    (size, count), rest = listing.counts(0), len(listing.rows) - 1
    if len(listing.cells(1)) != 2:
        return rest > 0 or size > count or count > 2
    return (
        size >= listing.entries(1, rest + 1).values[:, :2].max()
        and (count >= rest or count > size)
        and size > 1
    )


def _is_adjacency(values: Array) -> bool:
    """Whether a table is a matrix. One of up to 3 columns is if no edge list would look like it."""
    if values.shape[1] > 3 or values.shape == (1, 1):
        return True
    if values.shape == (3, 3):
        return not all(part.any() for part in (values.diagonal(), np.tril(values, -1), np.triu(values, 1)))
    return values.shape == (2, 2) and not values.diagonal().any() and values[0, 1] == values[1, 0]


def _stored_graph(path: str | Path) -> Any:
    if suffix_of(path) in (".mtx", ".npz", ".mat"):
        return read_matrix(path)
    values, headed = edge_values(read_table(path))
    if values.shape[1] == 1 < len(values):
        raise InputError(
            f"{path}: its rows hold one number each; number the nodes, or save named ones as CSV"
        )
    if not headed and _is_adjacency(values):
        return read_matrix(path)
    with located(path):
        return _undirected(_Entries(values, list(range(1, len(values) + 1))).matrix())


def _undirected(listed: sparse.csr_array) -> sparse.csr_array:
    """Mirror the entries, unless the list already gives every one of them in both directions."""
    if not (listed != listed.T).nnz:
        return listed
    return _mirrored(listed)


def _mirrored(listed: sparse.csr_array) -> sparse.csr_array:
    return listed + listed.T - sparse.diags_array(listed.diagonal())
