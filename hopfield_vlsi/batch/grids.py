"""Structured weights, ``W v = sum(A V B)`` for v laid out as an n-by-n grid V, as small matrix products."""

from math import isqrt

import numpy as np

from hopfield_vlsi.batch.simd import LANES, Lanes, inlined, lanes, padded, spread
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.weights import StructuredWeights
from hopfield_vlsi.errors import UnsupportedError

_ROWS = 8  # of the grid are multiplied at once


def factors_of(weights: StructuredWeights) -> Array:
    """Return each B in panels of 16 columns, then the A side by side, padded to whole blocks of rows."""
    lefts, rights = _terms(weights)
    count, side, _ = lefts.shape
    spare = -side % _ROWS
    panels = padded(rights).reshape(count, side, -1, LANES).transpose(2, 0, 1, 3)
    beside = np.pad(lefts, [(0, 0), (0, spare), (0, spare)]).transpose(1, 0, 2)
    return padded(np.append(panels, beside))


def _terms(weights: StructuredWeights) -> tuple[Array, Array]:
    """Find the A and the B, each of shape (K, n, n), from the answers to 2 n grids of rank one."""
    size = weights.shape[0]
    side, rng = isqrt(size), np.random.default_rng(0)
    if side**2 == size:
        unit, (y, z), probe = np.eye(side), rng.normal(size=(2, side)), rng.normal(size=(side, side))
        # With y in column j alone, row X of the answer is row j of a mixture of the B, so these span them.
        mixtures = weights.apply(np.kron(y, unit)).reshape(side, side, side).transpose(1, 0, 2)
        _, strengths, basis = np.linalg.svd(mixtures.reshape(side, size), full_matrices=False)
        rights = basis[: max(1, np.sum(strengths > 1e-12 * strengths[0]))].reshape(-1, side, side)
        lefts = (weights.apply(np.kron(unit, z)).reshape(side, side, side) @ np.linalg.pinv(z @ rights)).T
        expected = weights.apply(probe.reshape(size))
        if (
            np.abs((lefts @ probe @ rights).sum(axis=0).ravel() - expected).max()
            <= 1e-9 * abs(expected).max()
        ):
            return lefts, rights
    raise UnsupportedError(
        f"the fast engine takes structured weights on a square grid, and {type(weights).__name__} is not; "
        "use the ode engine"
    )


@inlined
def grid_product(factors: Array, side: int, signals: Array, currents: Array, scratch: Array) -> None:
    """Both `signals` and `currents` need room for the padding rows. `scratch` holds each V B."""
    rows, panels = -(-side // _ROWS) * _ROWS, -(-side // LANES)
    terms = len(factors) // (panels * side * LANES + rows * rows)
    rights, lefts = lanes(factors), factors[terms * panels * side * LANES :]
    products, depth = lanes(scratch), terms * rows
    # The last panel runs over into the next row, so it goes first.
    for panel in range(panels - 1, -1, -1):
        for term in range(terms):
            for first in range(0, rows, _ROWS):
                block = _block(signals[first * side :], side, rights[(panel * terms + term) * side :])
                for k in range(_ROWS):
                    products[term * rows + first + k, 0] = block[k]
        for first in range(0, rows, _ROWS):
            block = _block(lefts[first * depth :], depth, products[:, 0])
            for k in range(_ROWS):
                lanes(currents[(first + k) * side + panel * LANES :])[0] = block[k]


@inlined
def _block(rows: Array, length: int, column: Lanes) -> tuple[Lanes, ...]:
    """Multiply eight consecutive rows of that `length` by one panel."""
    a = b = c = d = e = f = g = h = spread(0)
    step = np.uint64(length)
    for j in range(step):
        x = column[j]
        a += rows[j] * x
        b += rows[j + step] * x
        c += rows[j + np.uint64(2) * step] * x
        d += rows[j + np.uint64(3) * step] * x
        e += rows[j + np.uint64(4) * step] * x
        f += rows[j + np.uint64(5) * step] * x
        g += rows[j + np.uint64(6) * step] * x
        h += rows[j + np.uint64(7) * step] * x
    return a, b, c, d, e, f, g, h
