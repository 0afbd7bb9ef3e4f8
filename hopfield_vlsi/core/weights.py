"""Weight matrices: dense, sparse, or applied through their structure."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array, dimensions, numbers
from hopfield_vlsi.errors import InputError

MAX_NEURONS = 250_000


class StructuredWeights(ABC):
    """A matrix that is cheaper to apply than to store."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def apply(self, v: Array) -> Array:
        """Return W v along the last axis of `v`, shape (..., N), in the precision of `v`."""

    @abstractmethod
    def tocsr(self) -> sparse.csr_array:
        """Return every synapse, for a circuit."""

    @property
    @abstractmethod
    def nnz(self) -> int:
        """The number of synapses, without listing them."""


type Weights = Array | sparse.csr_array | StructuredWeights


def square(name: str, given: Any) -> Weights:
    """Check a square matrix, keeping it dense, sparse or structured as it came. A number is one neuron."""
    if isinstance(given, StructuredWeights):
        return given
    matrix = given if sparse.issparse(given) else np.atleast_2d(numbers(name, given))
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        shape = dimensions(matrix.shape)
        raise InputError(f"{name} is {shape}; give a square matrix, one row and one column per neuron")
    if matrix.shape[0] > MAX_NEURONS:
        raise InputError(f"{name} has {matrix.shape[0]:,} neurons and the limit is {MAX_NEURONS:,}")
    if not sparse.issparse(matrix):
        return matrix
    entries = sparse.coo_array(matrix)
    for k in np.flatnonzero(~np.isfinite(entries.data) | np.iscomplexobj(entries.data))[:1]:
        numbers(f"{name}[{entries.row[k]}][{entries.col[k]}]", entries.data[k])
    return as_sparse(entries)


def as_sparse(weights: Weights) -> sparse.csr_array:
    """Return a copy in sorted CSR form that stores the non-zero weights alone."""
    source = weights.tocsr() if isinstance(weights, StructuredWeights) else weights
    matrix = sparse.csr_array(source, dtype=float, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def weighted_sum(weights: Weights, v: Array) -> Array:
    """Return W v for `v` of shape (N,) or (K, N)."""
    return weights.apply(v) if isinstance(weights, StructuredWeights) else (weights @ v.T).T


def synapse_count(weights: Weights) -> int:
    return int(np.count_nonzero(weights)) if isinstance(weights, np.ndarray) else weights.nnz


def fastest_form(matrix: Any) -> Any:
    """Return `matrix` dense or in CSR form, whichever multiplies a vector sooner."""
    cells = matrix.shape[0] * matrix.shape[1]
    if sparse.issparse(matrix):
        return matrix.toarray() if cells < 20_000 + 5 * matrix.nnz else sparse.csr_array(matrix)
    return matrix
