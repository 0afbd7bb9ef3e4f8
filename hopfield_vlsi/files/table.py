"""Numbers in rows and columns, with their names."""

from dataclasses import dataclass, replace

import numpy as np

from hopfield_vlsi.core.arrays import Array, Mask

Labels = tuple[str, ...] | None
_INDEX_NAMES = {"#", "id", "idx", "index", "no", "nr", "name", "label", "city", "node", "neuron", "pattern"}


@dataclass(frozen=True, eq=False)
class Table:
    """`values` of shape (rows, columns), with the names that the file gave them, if any.

    `titles` are the other words above them. `suffixed` marks the cells that had a unit of their own.
    """

    values: Array
    row_labels: Labels = None
    column_labels: Labels = None
    titles: tuple[str, ...] = ()
    suffixed: Mask | None = None

    def transposed(self) -> Table:
        suffixed = None if self.suffixed is None else self.suffixed.T
        return Table(self.values.T, self.column_labels, self.row_labels, self.titles, suffixed)

    def columns(self, kept: slice) -> Table:
        suffixed = None if self.suffixed is None else self.suffixed[:, kept]
        labels = self.column_labels and self.column_labels[kept]
        return Table(self.values[:, kept], self.row_labels, labels, self.titles, suffixed)

    def first_column_as_labels(self) -> Table:
        labels = self.row_labels or tuple(f"{label:.15g}" for label in self.values[:, 0])
        return replace(self.columns(slice(1, None)), row_labels=labels)

    def without_index(self) -> Table:
        """Drop a first column that counts from 0 or 1, for a caller who knows that it is no data."""
        is_index = self.values.shape[1] > 1 and counts(self.values[:, 0])
        return self.first_column_as_labels() if is_index else self

    def without_numbered_header(self) -> Table:
        """Drop a first row that counts from 0 or 1, likewise."""
        return self if self.column_labels else self.transposed().without_index().transposed()


def is_index_name(heading: str) -> bool:
    return heading.lower().rstrip(".:") in _INDEX_NAMES


def counts(values: Array) -> bool:
    """Whether `values` are 0, 1, 2 ... or 1, 2, 3 ..."""
    return (
        len(values) > 0 and values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))
    )
