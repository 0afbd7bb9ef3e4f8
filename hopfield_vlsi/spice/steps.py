"""ngspice's own time steps, on which its integration rule holds to rounding error."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hopfield_vlsi.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Steps:
    """The times `t`, shape (T,), and the weight that each step gives its far end, shape (T - 1, 1)."""

    t: Array
    far_end: Array

    @classmethod
    def fitted(cls, t: Array, stored: Array, inflow: Array) -> Steps:
        """Tell the trapezoidal steps from the backward-Euler ones that follow breakpoints.

        `inflow` should be the rate of change of `stored`; both have shape (T, n).
        """
        trapezoid, euler = _excesses(t, stored, inflow)
        # Each column votes, so that a faulty one is outvoted.
        euler_votes = (euler < 1e-2 * trapezoid).sum(axis=1) - (trapezoid < 1e-2 * euler).sum(axis=1)
        is_euler = np.where(euler_votes == 0, euler.sum(axis=1) < trapezoid.sum(axis=1) / 2, euler_votes > 0)
        return cls(t, np.where(is_euler, 1.0, 0.5)[:, None])

    @cached_property
    def trust(self) -> Array:
        """1 for ordinary steps, less for those so short that rounding shows in their slope."""
        lengths = np.diff(self.t)[:, None]
        return np.minimum(1, 10 * lengths / lengths.mean())

    def mean(self, values: Array) -> Array:
        """Average `values`, shape (T, n), over each step as ngspice does, weighted by `trust`."""
        return self.trust * (self.far_end * values[1:] + (1 - self.far_end) * values[:-1])

    def least_excess(self, stored: Array, inflow: Array) -> Array:
        """How far the slope of `stored` is from `inflow`, by the kinder of the two rules."""
        return self.trust * np.minimum(*_excesses(self.t, stored, inflow))

    def slope(self, values: Array) -> Array:
        return self.trust * np.diff(values, axis=0) / np.diff(self.t)[:, None]


def _excesses(t: Array, stored: Array, inflow: Array) -> tuple[Array, Array]:
    slope = np.diff(stored, axis=0) / np.diff(t)[:, None]
    return np.abs(slope - (inflow[1:] + inflow[:-1]) / 2), np.abs(slope - inflow[1:])
