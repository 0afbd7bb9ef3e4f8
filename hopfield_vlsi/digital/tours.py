"""The travelling salesman for two-state units. Unit (X, i), city X at step i, has the net input::

bias - (the others in its row and column) - sum_Y (costs[X, Y] x[Y, i + 1] + costs[Y, X] x[Y, i - 1])
"""

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.weights import as_sparse

RESTING_BIAS = 0.5
REMOTE = 1.5
"""No city's two shortest legs are left longer than this many typical ones."""


def wiring(costs: Array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return the synapses and pools of `Units`. The pools are rows, columns and neighbouring steps."""
    n = len(costs)
    same, every, following = sparse.eye_array(n), np.ones((1, n)), np.roll(np.eye(n), 1, axis=1)
    lines = sparse.vstack([sparse.kron(same, every, "csr"), sparse.kron(every, same, "csr")])
    symmetric = np.allclose(costs, costs.T, rtol=0, atol=1e-12)
    legs = [(costs, following + following.T)] if symmetric else [(costs, following), (costs.T, following.T)]
    pools = [lines, *(sparse.kron(same, steps, "csr") for _, steps in legs)]
    # A unit is part of its own row and column, and the 2 takes it out again.
    own = 2 * sparse.eye_array(n * n, format="csr")
    synapses = [own, -lines.T.tocsr(), *(sparse.kron(-leg, same, "csr") for leg, _ in legs)]
    return as_sparse(sparse.hstack(synapses)), as_sparse(sparse.vstack(pools))


def search_costs(distances: Array) -> Array:
    """Return distances in a form that suits a penalty of 1, whatever their unit and however cities cluster.

    Taking a constant off all of one city's legs changes no tour's rank, so a remote city is brought closer,
    lest leaving it out should pay. The factors were fitted on random uniform and clustered instances.
    """
    legs = _legs(distances)
    legs = legs - min(legs.min(), 0.0)
    near = np.sort(legs, axis=1)[:, :2].mean(axis=1)
    # The floor keeps cities that coincide from shrinking the scale to nothing.
    typical = max(near.mean(), legs.mean() / len(legs)) or 1.0
    unit = 6.3 * np.sqrt(typical * max(legs.mean(), typical))
    costs = _square(legs) - (near[:, None] + near) / 4 + typical / 3
    for city in np.argsort(-near):
        excess = max(np.sort(np.delete(costs[city], city))[:2].mean() - REMOTE * typical, 0.0)
        costs[city] -= excess
        costs[:, city] -= excess
    return _square(_legs(np.clip(costs / unit, 0.0, 2.0)))


def resting_costs(distances: Array) -> Array:
    """Return distances so weak that the stable states are the valid tours, all of them and no others."""
    legs = _legs(distances)
    return _square((legs - legs.min()) / (np.ptp(legs) or 1.0) * 0.4 * RESTING_BIAS)


def _legs(matrix: Array) -> Array:
    """Drop the diagonal: shape (n, n - 1)."""
    return matrix[~np.eye(len(matrix), dtype=bool)].reshape(len(matrix), -1)


def _square(legs: Array) -> Array:
    """Put back a diagonal of zeros."""
    matrix = np.zeros((len(legs), len(legs)))
    matrix[~np.eye(len(legs), dtype=bool)] = legs.reshape(-1)
    return matrix
