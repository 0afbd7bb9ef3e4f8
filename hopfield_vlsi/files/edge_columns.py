"""Which columns of an edge list hold the two ends and the weight, and the numbers of named nodes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import dropwhile
from unicodedata import normalize

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cells import number
from hopfield_vlsi.files.delimited import cells_by_line
from hopfield_vlsi.files.headings import without_unit
from hopfield_vlsi.files.table import Labels, Table

_END = re.compile(r"source|src|target|dst|dest|destination|from|to|[ijuv]|row|col|column|(node|vertex).?.?")
_WEIGHT = re.compile(r"weights?|value|cost|distance|length|capacity|coupling|[wq]")


def headed_columns(labels: Sequence[str] | None) -> list[int] | None:
    """Return the columns of the two ends and of any weight, if the headings tell them."""
    names = [without_unit(label).lower() for label in labels or ()]
    ends = [k for k, name in enumerate(names) if _END.fullmatch(name) and (len(name) > 1 or len(names) < 4)]
    others = [k for k in range(len(names)) if k not in ends]
    weights = [k for k in others if _WEIGHT.fullmatch(names[k])]
    if len(ends) == 2:
        return ends + (weights[:1] or [k for k in others if len(names) == 3 and k == 2])
    if len(names) == 3 and len(weights) == 1:
        return [k for k in range(3) if k not in weights] + weights
    return None


def edge_values(table: Table) -> tuple[Array, bool]:
    """Return a table's values as ``i j [weight]``, and whether its headings show it to be a list of edges."""
    labels, values = table.column_labels, table.values
    numbered = table.row_labels and all(label.isdecimal() for label in table.row_labels)
    if numbered and labels and sum(not _WEIGHT.fullmatch(label.lower()) for label in labels) == 1:
        # A first column headed "node" was taken for the rows' names, and is one of the ends.
        return np.column_stack([np.array(table.row_labels, float), values]), True
    is_matrix = np.array_equal(values, values.T) or set(table.row_labels or ()) == set(labels or ())
    columns = None if is_matrix else headed_columns(labels)
    return (values, False) if columns is None else (values[:, columns], True)


def with_numbered_nodes(text: str) -> tuple[str, Labels]:
    """Rewrite edges between named nodes, line for line, as ``i;j;weight``. Leave other text as it is.

    The nodes are numbered from 0, in the order in which they first appear.
    """
    if not _is_named(list(cells_by_line(text[-2000:]).values())[-9:]):
        return text, None
    rows, columns = _below_header(cells_by_line(normalize("NFKC", text)))
    nodes: dict[str, int] = {}
    lines = [""] * (text.count("\n") + 1)
    for line, cells in rows.items():
        if len(cells) <= max(columns) or not all(cells[k] for k in columns):
            raise InputError(
                f"line {line} is not an edge; give two nodes{' and a weight' * (len(columns) > 2)}"
            )
        ends, weight = [cells[k] for k in columns[:2]], [cells[k] for k in columns[2:]]
        lines[line - 1] = ";".join([*(str(nodes.setdefault(end, len(nodes))) for end in ends), *weight])
    _refuse_look_alikes(nodes)
    return "\n".join(lines), tuple(nodes)


def _refuse_look_alikes(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if len(name) > 1 and (other := seen.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"{other!r} and {name!r} may be one node or two; spell them alike, or rename one"
            )


def _is_number(cell: str) -> bool:
    return not np.isnan(number(cell, None, "."))


def _is_named(rows: list[list[str]]) -> bool:
    """Whether a file's last rows mostly hold two names, and the very last is no row of numbers."""

    def has_two_names(cells: list[str]) -> bool:
        words = [bool(cell) and not _is_number(cell) for cell in cells]
        return words[:2] == [True, True] or words == [False, True, True]

    return 2 * sum(map(has_two_names, rows)) >= len(rows) > 0 and not all(map(_is_number, rows[-1]))


def _below_header(rows: dict[int, list[str]]) -> tuple[dict[int, list[str]], list[int]]:
    """Return the edges' rows and their columns."""
    uses = Counter(cell for cells in rows.values() for cell in set(cells))
    for line, cells in list(rows.items())[:5]:
        columns = headed_columns(cells)
        if columns and all(uses[cells[k]] == 1 for k in columns) and not any(map(_is_number, cells)):
            return {k: row for k, row in rows.items() if k > line}, columns
    if any(len(cells) == 3 and _is_number(cells[2]) for cells in rows.values()):
        # Above the first weight there may be a title or a header, but no edge that has lost its weight.
        def is_heading(cells: list[str]) -> bool:
            return not (len(cells) == 3 and _is_number(cells[2])) and all(uses[c] == 1 for c in cells[:2])

        rows, columns = dict(dropwhile(lambda row: is_heading(row[1]), rows.items())), [0, 1, 2]
    else:
        line, cells = next(iter(rows.items()))
        if len(rows) > 1 and all(uses[cell] == 1 for cell in cells):
            raise InputError(f"line {line} may be an edge or a heading; head the columns source and target")
        columns = [0, 1]
    for line, cells in rows.items():
        if len(cells) > len(columns):
            raise InputError(
                f"line {line} has {len(cells)} cells; head the columns source, target and weight"
            )
    return rows, columns
