"""The weights of an n-by-n grid of neurons, applied in n^3 operations instead of n^4."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.weights import StructuredWeights, as_sparse


@dataclass(frozen=True, eq=False)
class TourWeights(StructuredWeights):
    """Weights between neurons (X, i), city X at step i, numbered ``X * n + i``; steps count modulo n::

        (W v)[X, i] = sum_k same_city[k] v[X, i + k] - column sum_Y v[Y, i] - total sum(v)
                      - sum_Y (costs[X, Y] v[Y, i + 1] + costs[Y, X] v[Y, i - 1])

    `costs` has shape (n, n) and a zero diagonal, and need not be symmetric for W to be. `same_city` has
    shape (n,), with ``same_city[k] == same_city[-k]``.
    """

    costs: Array
    same_city: Array
    column: float
    total: float = 0.0

    @property
    def shape(self) -> tuple[int, int]:
        return self.costs.size, self.costs.size

    @cached_property
    def _by_lag(self) -> Array:
        """``[k, X, Y]`` is the weight from (Y, i + k) into (X, i), shape (n, n, n)."""
        blocks = self.same_city[:, None, None] * np.eye(len(self.costs)) - self.total
        blocks[0] -= self.column
        blocks[1] -= self.costs
        blocks[-1] -= self.costs.T
        return blocks

    @property
    def nnz(self) -> int:
        return len(self.costs) * int(np.count_nonzero(self._by_lag))

    def tocsr(self) -> sparse.csr_array:
        n, steps = len(self.costs), np.arange(len(self.costs))
        lag, into, out_of = (index[:, None] for index in np.nonzero(self._by_lag))
        values = np.repeat(self._by_lag[lag, into, out_of], n)
        cells = (into * n + steps).ravel(), (out_of * n + (steps + lag) % n).ravel()
        return as_sparse(sparse.coo_array((values, cells), self.shape))

    def apply(self, v: Array) -> Array:
        # Even sums and shifts are matrix products here: BLAS does them sooner than NumPy's short loops.
        # Each run has products of its own, so its rounding does not depend on the runs beside it.
        n = len(self.costs)
        own, columns, *pairs = self._factors[v.dtype == np.float32]
        grid = v.reshape(-1, n, n)
        currents = grid @ own
        currents += columns @ grid
        for cities, steps in zip(pairs[::2], pairs[1::2], strict=True):
            currents += cities @ (grid @ steps)
        return currents.reshape(v.shape)

    @cached_property
    def _factors(self) -> list[list[Array]]:
        """The matrices that `apply` multiplies by, in double and then in single precision."""
        n = len(self.costs)
        ones, following = np.ones((1, n)), np.roll(np.eye(n), 1, axis=0)
        own = np.array([np.roll(self.same_city, k) for k in range(n)])
        if np.array_equal(self.costs, self.costs.T):
            pairs = [-self.costs, following + following.T]
        else:
            pairs = [-self.costs, following, -self.costs.T, following.T]
        if self.total:
            pairs += [-self.total * ones, ones.T @ ones]
        factors = [own, -self.column * ones, *pairs]
        return [[np.ascontiguousarray(each, kind) for each in factors] for kind in (np.float64, np.float32)]
