"""The voltages at which nodes that store no charge pass on all the current that reaches them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.nodal.mesh import Mesh

_TOLERANCE = 1e-11  # of the swing
_LEAST_SHARE = 0.1
_NEWTON_STEPS = 200


@dataclass(frozen=True, eq=False)
class Balance:
    """Unknowns w move the nodes of `mesh` by ``spread @ w``; each row of `gather` sums one's currents."""

    mesh: Mesh
    spread: sparse.csr_array
    gather: sparse.csr_array

    def solve(self, imbalance: Array, drops: Array) -> Array:
        """Return the w that carries the linear `imbalance` away, and the synapses' excess currents too.

        `drops` are the volts across the nonlinear synapses at w = 0. Both may have a column for each time.
        """
        w = self.linear.solve(imbalance)
        if not len(drops):
            return w
        # Wires and output resistance are small beside a synapse, so the excess seldom needs new factors.
        change, share = np.inf, 1.0
        while share > _LEAST_SHARE:
            step = self.linear.solve(self._left(imbalance, drops, w)) - w
            change, before = np.abs(step).max(), change
            if change <= self._tolerance:
                return w + step
            share /= 1 if change < (1 - share / 2) * before else 2  # a steep cell makes the steps overshoot
            w = w + share * step
        if w.ndim == 1:
            return self._newton(imbalance, drops)
        return np.column_stack(list(map(self._newton, imbalance.T, drops.T, strict=True)))

    def tangent(self, drops: Array) -> Any:
        """Return the factors of the small-signal conductance, at the volts `drops` across the synapses."""
        extra = self._fed @ self.mesh.excess_slope(drops) @ self.across
        return sparse.linalg.splu((self._conductance + extra).tocsc())

    @cached_property
    def linear(self) -> Any:
        return sparse.linalg.splu(self._conductance.tocsc())

    @cached_property
    def across(self) -> sparse.csr_array:
        """The volts across each nonlinear synapse, per unit of w."""
        return sparse.csr_array(self.mesh.across @ self.spread)

    @cached_property
    def _conductance(self) -> sparse.csr_array:
        return self.gather @ self.mesh.conductance @ self.spread

    @cached_property
    def _fed(self) -> sparse.csr_array:
        return sparse.csr_array(self.gather @ self.mesh.across.T)

    def _left(self, imbalance: Array, drops: Array, w: Array) -> Array:
        return imbalance - self._fed @ self.mesh.excess(drops + self.across @ w)

    def _newton(self, imbalance: Array, drops: Array) -> Array:
        """Return NaN for a trial step that went too far, which the integrator then shortens."""
        w = self.linear.solve(imbalance)
        with suppress(RuntimeError):  # a cell so steep that the matrix is singular
            for _ in range(_NEWTON_STEPS):
                residual = self._left(imbalance, drops, w) - self._conductance @ w
                w = w + (step := self.tangent(drops + self.across @ w).solve(residual))
                if not np.abs(step).max() > 100 * self._tolerance:  # what is left is about its square
                    return w
        return w + np.nan

    @property
    def _tolerance(self) -> float:
        return _TOLERANCE * self.mesh.circuit.swing
