"""A linear program in its own units, and the checks that make a point or a direction a proof."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hopfield_vlsi.core.arrays import Array, Mask

_EXACT = 1e-12
"""A row that is missed by less than this share of its terms is met: the rest is rounding."""
CANCELLED = 1e-9
"""A sum below this share of its terms is zero."""
_PROJECTIONS = 8


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise ``cost'x`` with ``rows x >= limits``, or ``=`` where `equal`.

    `signs` is 1 for a variable that is at least 0, -1 for one that is at most 0, and 0 for a free one.
    Each check weighs a row's miss against that row's own terms, so no choice of units changes its result.
    """

    cost: Array
    rows: Array
    limits: Array
    equal: Mask
    signs: Array

    @cached_property
    def dual(self) -> Program:
        """The program of the rows' prices. Minus its value at any feasible point is a floor to this one's."""
        side = np.where(self.signs == 0, 1.0, self.signs)
        return Program(
            -self.limits, -side[:, None] * self.rows.T, -side * self.cost, self.signs == 0, 1.0 * ~self.equal
        )

    @property
    def amounts(self) -> Array:
        """How much of each variable makes up each row's limit, shape (M, N); inf where either is zero."""
        rows, limits = np.abs(self.rows), np.abs(self.limits[:, None])
        return np.divide(limits, rows, where=(rows > 0) & (limits > 0), out=np.full(rows.shape, np.inf))

    def value(self, x: Array) -> float:
        total = float(self.cost @ x)
        return total if abs(total) > CANCELLED * (np.abs(self.cost) @ np.abs(x)) else 0.0

    def nearly_met(self, x: Array, share: float, grain: Array) -> Mask:
        """Whether points, shape (..., N), miss no row by over a `share` of its limit or of its terms.

        A limit of zero has no size, so there each variable counts as at least its `grain`.
        """
        sizes = np.abs(self.rows).T
        least = np.where(self.limits == 0, grain @ sizes, np.abs(self.limits))
        met = self._misses(x) <= share * np.maximum(least, np.abs(x) @ sizes)
        return met.all(axis=-1) & (self.signs * x >= -share * grain).all(axis=-1)

    def ceiling(self, x: Array, tight: Mask) -> float:
        """Return a value that the optimum cannot exceed, from the feasible points next to x; inf if none."""
        points = self._projected(x), self._holding(tight)._projected(x)
        return min((self.value(point) for point in points if point is not None), default=np.inf)

    def ray_near(self, direction: Array) -> Array | None:
        """Return a direction next to this one in which the value falls and no row is ever reached."""
        ray = replace(self, limits=np.zeros_like(self.limits))._projected(direction)
        return ray if ray is not None and self.value(ray) < 0 else None

    def _holding(self, tight: Mask) -> Self:
        return replace(self, equal=self.equal | tight)

    def _misses(self, x: Array) -> Array:
        short = self.limits - x @ self.rows.T
        return np.where(self.equal, np.abs(short), short)

    def _projected(self, x: Array) -> Array | None:
        """Put x on the rows that it misses, by the least relative change. Its zeros stay zero."""
        held = self.equal
        for _ in range(_PROJECTIONS):
            x = np.where(self.signs * x < 0, 0.0, x)
            terms = np.abs(self.limits) + np.abs(self.rows) @ np.abs(x)
            if not (missed := self._misses(x) > _EXACT * terms).any():
                return x
            held = (held | missed) & (terms > 0)
            rows, limits = self.rows[held] / terms[held, None], self.limits[held] / terms[held]
            growth = 1 + np.linalg.lstsq(rows * x, limits - rows @ x)[0]
            x = x * np.where(np.abs(growth) > CANCELLED, growth, 0.0)
        return None
