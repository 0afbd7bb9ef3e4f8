"""The annealed circuit, whose every parameter comes from the distances; docs/tsp.md gives its energy.

The constants are in units of a typical step between neighbouring cities. They were fitted on synthetic
instances of 5 to 64 cities: uniform, clustered, heavy-tailed, road-like, collinear and one-way.
"""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.schedule import Schedule
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.problems.tsp.weights import TourWeights

ANNEAL = 200.0
"""Time constants that the gain ramp takes by default."""
SELF_COUPLING = 0.95
"""Makes two cities that share two steps unstable."""
COHESION = 0.25
"""Draws a city's outputs to one part of the tour, which so winds once around the map and not twice."""
START, FROZEN, COLD = 0.87, 0.2, 0.05
"""Temperatures: the first as a share of the critical one, then at the end of the ramp and of the quench."""
NOISE = 0.03
"""Over the temperature. It parts cities that lie in one place, and makes runs differ."""
_KNOTS, _QUENCH, _HOLD = 8, 5.0, 20.0
_NEIGHBOURS, _REDUCTIONS = 8, 30


def annealed(distances: Array, tau: float, anneal: float | None) -> tuple[Network, Transient]:
    """Return the network and the run that cools it. Its temperature is one over its gain."""
    n = len(distances)
    costs = tour_costs(distances)
    penalty = 3 * np.sqrt(n) + 2 * _spanning_edges(costs).max()
    lags = np.minimum(np.arange(n), n - np.arange(n))
    same_city = SELF_COUPLING * (lags == 0) - COHESION * (1 - np.cos(2 * np.pi * lags / n)) - penalty
    hot = max(START * critical_temperature(costs), 1.5 * FROZEN)
    weights = TourWeights(costs, same_city, column=penalty)
    network = Network(weights, bias=2 * penalty, gain=1 / COLD, tau=tau, activation="logistic")
    return network, _cooling(hot, n, (anneal or ANNEAL) * tau, tau)


def tour_costs(distances: Array) -> Array:
    """Return costs that rank tours as `distances` do, with each city's two best edges near 0 and a step near 1.

    A tour enters and leaves each city once, so what is taken off a row or a column is taken off every tour.
    After that an outlying city is no harder to place than any other.
    """
    costs = _capped(distances / (distances.max() or 1.0))
    np.fill_diagonal(costs, np.inf)
    for _ in range(_REDUCTIONS):
        costs = costs - (_least(costs, 2)[:, None] + _least(costs.T, 2)) / 2
    spread = (_least(costs, _NEIGHBOURS) + _least(costs.T, _NEIGHBOURS)).mean() / 2
    np.fill_diagonal(costs, 0)
    costs /= max(spread + 0.75 * _spanning_edges(costs).sum() / len(costs), 1e-9)
    return np.where(np.abs(costs) < 1e-3, 0.0, costs)  # Such remainders would be resistors of no use.


def critical_temperature(costs: Array) -> float:
    """Return where the even state, v = 1/n, gives way to a wave that goes once around the steps."""
    n = len(costs)
    centring, turn = np.eye(n) - 1 / n, np.exp(2j * np.pi / n)
    wave = -centring @ (costs * turn + costs.T / turn) @ centring
    return float(np.linalg.eigvalsh(wave)[-1] + SELF_COUPLING + COHESION * n / 2) / n


def _cooling(hot: float, n: int, ramp: float, tau: float) -> Transient:
    progress = np.linspace(0, 1, _KNOTS)
    # Slowest at first, while the outline of the tour is being chosen.
    temperatures = hot * (FROZEN / hot) ** (1 - (1 - progress) ** 0.65)
    times = np.append(progress * ramp, ramp + _QUENCH * tau)
    return Transient(
        initial=-hot * np.log(n - 1),
        stop=times[-1] + _HOLD * tau,
        gain=Schedule(times, COLD / np.append(temperatures, COLD)),
        noise=Schedule(times[:-1], NOISE * np.append(temperatures[:-1], 0)),
        noise_interval=times[1],
        jitter=0.1 * hot / COLD,
    )


def _capped(distances: Array) -> Array:
    """Bring entries that stand for "no road" down to a long detour. Distances on a map stay as they are."""
    shortest = distances
    for via in range(len(distances)):
        shortest = np.minimum(shortest, shortest[:, via, None] + shortest[via])
    return np.minimum(distances, shortest + (shortest.max() or np.inf))


def _least(costs: Array, count: int) -> Array:
    """Return the mean of each row's `count` least entries, leaving out the infinite diagonal."""
    return np.sort(costs, axis=1)[:, : min(count, len(costs) - 1)].mean(axis=1)


def _spanning_edges(costs: Array) -> Array:
    """Return the edges of the minimum spanning tree. The long ones are gaps that any tour must cross."""
    # SciPy takes an entry near zero for a missing edge.
    return minimum_spanning_tree(np.maximum((costs + costs.T) / 2, 0) + 1).data - 1
