"""Digital methods, to judge the circuit by. Neither has any part in the circuit's own answers."""

from collections.abc import Sequence

import numpy as np

from hopfield_vlsi.core.arrays import Array

MAX_EXACT = 17
"""The most cities for which the optimum is computed."""


def shortest_length(distances: Array) -> float:
    """Return the optimal tour's length by the Held-Karp recursion, in n^2 2^n operations."""
    others = len(distances) - 1
    subsets, cities = np.arange(2**others), np.arange(others)
    sizes = np.bitwise_count(subsets)
    # paths[S, k] is the shortest way from the last city through the subset S, ending at k.
    paths = np.full((2**others, others), np.inf)
    paths[1 << cities, cities] = distances[-1, :-1]
    for size in range(1, others):
        layer = subsets[sizes == size]
        for k in cities:
            before = layer[(layer >> k) & 1 == 0]
            paths[before | 1 << k, k] = (paths[before] + distances[:-1, k]).min(axis=1)
    return float((paths[-1] + distances[:-1, -1]).min())


def two_opt(distances: Array, tour: Sequence[int]) -> tuple[int, ...]:
    """Reverse the stretch of `tour` that saves the most, until none saves anything. The first city stays."""
    order = np.array(tour)
    while True:
        following = np.roll(order, -1)
        edges = distances[order, following]
        # On one-way distances a reversed stretch changes its own length too.
        turning = distances[following, order] - edges
        turned = np.cumsum(turning)
        joins = distances[np.ix_(order, order)] + distances[np.ix_(following, following)]
        change = np.triu(joins - edges - edges[:, None] + (turned - turning) - turned[:, None], 2)
        i, j = np.unravel_index(change.argmin(), change.shape)
        if change[i, j] >= -1e-12 * (edges.sum() + np.abs(turning).sum()):
            return tuple(order.tolist())
        order[i + 1 : j + 1] = order[j:i:-1]
