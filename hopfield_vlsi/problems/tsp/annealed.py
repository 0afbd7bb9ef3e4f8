"""The annealed circuit, whose every parameter comes from the distances; docs/tsp.md gives its energy.

Energies and temperatures are in units of a typical step between neighbouring cities. The constants were
fitted on synthetic instances of up to 100 cities: uniform, clustered, road-like, regular and one-way.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.problems.tsp.weights import TourWeights

ANNEAL, QUENCH, HOLD = 200.0, 5.0, 20.0
"""Time constants that the slow ramp takes by default, then the quick one, then the wait before reading."""
FROZEN, COLD = 0.24, 0.05
"""The temperature after each ramp."""
NOISE = 0.02
"""Over the temperature. It parts cities that lie in one place, and makes runs differ."""
_KNOTS = 8
_NEIGHBOURS = 8
_REDUCTIONS = 100


@dataclass(frozen=True, eq=False)
class Terms:
    """The terms of the energy, and the temperature below which the even state, v = 1/n, is unstable.

    `penalty` holds each row and column to a sum of 1. `self_coupling` parts two cities that share two steps.
    `cohesion` draws a city's outputs to one part of the tour, which so winds once around the map, not twice.
    """

    costs: Array
    penalty: float
    self_coupling: float
    cohesion: float
    critical_temperature: float


def annealed(distances: Array, tau: float, anneal: float | None) -> tuple[Network, Transient]:
    """Return the network and the run that cools it. Its temperature is one over its gain."""
    n, energy = len(distances), terms(distances)
    lags = np.minimum(np.arange(n), n - np.arange(n))
    apart = 1 - np.cos(2 * np.pi * lags / n)
    same_city = energy.self_coupling * (lags == 0) - energy.cohesion * apart - energy.penalty
    weights = TourWeights(energy.costs, same_city, column=energy.penalty)
    network = Network(weights, bias=2 * energy.penalty, gain=1 / COLD, tau=tau, activation="logistic")
    hot = max(1.05 * energy.critical_temperature, 1.5 * FROZEN)
    return network, _cooling(hot, n, (anneal or ANNEAL) * tau, tau)


def terms(distances: Array) -> Terms:
    """Choose the energy for `distances` of shape (n, n)."""
    n, costs = len(distances), _costs(distances)
    # The first mode to grow is a wave that goes once around the steps.
    centring, turn = np.eye(n) - 1 / n, np.exp(2j * np.pi / n)
    wave = float(np.linalg.eigvalsh(-centring @ (costs * turn + costs.T / turn) @ centring)[-1])
    # Small errors in many rows add up to a lost city, so the penalty grows with n.
    penalty = 2 * np.abs(costs).mean() + 4 * _spanning_edges(costs).max() + 0.3 * n + 4
    self_coupling, cohesion = 0.65 * n**0.2, 0.1 * wave / n + n / 200
    return Terms(costs, penalty, self_coupling, cohesion, (wave + self_coupling + cohesion * n / 2) / n)


def _cooling(hot: float, n: int, ramp: float, tau: float) -> Transient:
    progress = np.linspace(0, 1, _KNOTS)
    # Slowest at first, while the outline of the tour is being chosen.
    temperatures = hot * (FROZEN / hot) ** (1 - (1 - progress) ** 0.6)
    interval = ramp / (_KNOTS - 1)
    times = np.append(np.arange(_KNOTS) * interval, ramp + QUENCH * tau)
    return Transient(
        initial=-hot * np.log(n - 1),
        stop=times[-1] + HOLD * tau,
        gain=Schedule(times, COLD / np.append(temperatures, COLD)),
        noise=Schedule(times[:-1], NOISE * np.append(temperatures[:-1], 0)),
        noise_interval=interval,
        jitter=0.1 * hot / COLD,
    )


def _costs(distances: Array) -> Array:
    """Return costs that rank tours as `distances` do, near 0 for each city's two best edges.

    A tour enters and leaves each city once, so what is taken off a row or a column is taken off every tour.
    After that an outlying city is no harder to place than any other.
    """
    costs = _capped(distances)
    costs /= costs.max() or 1.0
    np.fill_diagonal(costs, np.inf)
    for _ in range(_REDUCTIONS):
        leaving, entering = _least(costs, 2).mean(axis=2)
        costs -= (leaving[:, None] + entering) / 2
    spread = np.abs(_least(costs, _NEIGHBOURS)).mean()
    np.fill_diagonal(costs, 0)
    costs /= max(spread + 0.75 * _spanning_edges(costs).sum() / len(costs), 1e-6)
    return np.where(np.abs(costs) < 1e-3, 0.0, costs)  # Such remainders would be resistors of no use.


def _capped(distances: Array) -> Array:
    """Bring entries that stand for "no road" down to a long detour. Distances on a map stay as they are."""
    shortest = distances
    for via in range(len(distances)):
        shortest = np.minimum(shortest, shortest[:, via, None] + shortest[via])
    return np.minimum(distances, shortest + (shortest.max() or np.inf))


def _least(costs: Array, count: int) -> Array:
    """Return the least finite entries of each row and of each column, shape (2, n, count)."""
    return np.sort([costs, costs.T])[..., : min(count, len(costs) - 1)]


def _spanning_edges(costs: Array) -> Array:
    """Return the edges of the minimum spanning tree. The long ones are gaps that any tour must cross."""
    # SciPy takes an entry near zero for a missing edge.
    return minimum_spanning_tree(np.maximum((costs + costs.T) / 2, 0) + 1).data - 1
