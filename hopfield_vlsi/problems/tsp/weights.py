"""The weights of an n-by-n grid of neurons, applied in n^3 operations instead of n^4."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.weights import StructuredWeights, as_sparse


@dataclass(frozen=True, eq=False)
class TourWeights(StructuredWeights):
    """Weights between neurons (X, i), city X at step i, numbered ``X * n + i``::

        (W v)[X, i] = own v[X, i] - row sum_j v[X, j] - column sum_Y v[Y, i] - total sum(v)
                      - sum_Y (costs[X, Y] v[Y, i + 1] + costs[Y, X] v[Y, i - 1])

    W is symmetric even where `costs`, shape (n, n) with a zero diagonal, is not.
    """

    costs: Array
    row: float
    column: float
    own: float
    total: float = 0.0

    @property
    def shape(self) -> tuple[int, int]:
        return self.costs.size, self.costs.size

    @cached_property
    def _factors(self) -> list[tuple[Array, Array]]:
        """Pairs (A, B) over cities and over steps; W is the sum of their Kronecker products."""
        n = len(self.costs)
        same, every, following = np.eye(n), np.ones((n, n)), np.roll(np.eye(n), 1, axis=1)
        return [
            (same, self.own * same - self.row * every),
            (every, -self.column * same - self.total * every),
            (-self.costs, following),
            (-self.costs.T, following.T),
        ]

    def apply(self, v: Array) -> Array:
        grid = v.reshape(-1, *self.costs.shape)
        return sum(a.astype(v.dtype) @ grid @ b.T.astype(v.dtype) for a, b in self._factors).reshape(v.shape)

    def tocsr(self) -> sparse.csr_array:
        return as_sparse(sum(sparse.kron(sparse.csr_array(a), b, "csr") for a, b in self._factors))

    @property
    def nnz(self) -> int:
        return self.tocsr().nnz
