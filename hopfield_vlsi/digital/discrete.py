"""The discrete Hopfield network: the circuit's limit of infinite gain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, per_neuron
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.weights import as_sparse, weighted_sum
from hopfield_vlsi.digital.settings import count, one_of
from hopfield_vlsi.digital.units import rails
from hopfield_vlsi.errors import InputError


@dataclass(frozen=True, eq=False)
class Orbit:
    """The `states` of a discrete network, shape (sweeps + 1, N), from the start up to the first repeat.

    `period` is 1 at a fixed point, the length of the cycle otherwise, and None if nothing had repeated.
    """

    states: Array
    period: int | None

    @property
    def final(self) -> Array:
        return self.states[-1]


def corner_energy(network: Network, states: Array) -> Array:
    """Compute the discrete network's energy, ``E = -v'Wv/2 - bias'v``. A threshold is minus a bias.

    Returns
    -------
    float or (K,) array
        For `states` of shape (N,) or (K, N).

    Examples
    --------
    >>> digital.corner_energy(hv.Network([[0, 1], [1, 0]]), np.array([[1, 1], [1, -1]]))
    array([-1.,  1.])
    """
    return -np.sum(states * (weighted_sum(network.weights, states) / 2 + network.bias), axis=-1)


def iterate(
    network: Network,
    start: ArrayLike,
    update: str = "serial",
    order: ArrayLike | None = None,
    max_sweeps: int = 1000,
) -> Orbit:
    """Step the discrete Hopfield network from `start`, keeping every state.

    Send each unit to its high rail if ``W v + bias > 0``, its low one if below, until a state repeats.

    The rails are 0/1 for a logistic network and -1/+1 for the others. A unit whose net input is 0 stays.
    `update` is ``"serial"``, one unit at a time in `order`, or ``"parallel"``, all at once.

    Returns
    -------
    Orbit
        The `states`, the `final` one, and the `period`, which is 1 at a fixed point.

    Examples
    --------
    >>> digital.iterate(hv.Network([[0, 1], [1, 0]]), [1, -1], "parallel").period
    2
    """
    one_of(("serial", "parallel"))("update", update)
    order = np.arange(network.size) if order is None else np.asarray(order)
    if not np.array_equal(np.sort(order, axis=None), np.arange(network.size)):
        raise InputError(f"order must list each of the neurons 0 to {network.size - 1} once")
    weights, (low, high) = as_sparse(network.weights), rails(network)
    state = per_neuron("start", start, network.size).copy()
    for i in np.flatnonzero((state < low) | (state > high))[:1]:
        raise InputError(f"start[{i}] is {state[i]:g}; this unit's outputs are {low[i]:g} and {high[i]:g}")
    rows, order = (weights.indptr, weights.indices, weights.data), order.reshape(-1).astype(int)
    states, seen = [state], {state.tobytes(): 0}
    for sweep in range(1, count("max_sweeps", max_sweeps) + 1):
        state = state.copy()
        _sweep(
            rows,
            np.array(network.bias),
            low,
            high,
            order,
            state if update == "serial" else state.copy(),
            state,
        )
        states.append(state)
        if period := sweep - seen.setdefault(state.tobytes(), sweep):
            return Orbit(np.array(states), period)
    return Orbit(np.array(states), None)


@compiled()
def _sweep(
    rows: tuple[Array, Array, Array],
    bias: Array,
    low: Array,
    high: Array,
    order: Array,
    seen: Array,
    state: Array,
) -> None:
    starts, columns, values = rows
    for i in order:
        net, size = bias[i], abs(bias[i])
        for p in range(starts[i], starts[i + 1]):
            net += values[p] * seen[columns[p]]
            size += abs(values[p])
        if abs(net) > 1e-12 * size:
            state[i] = high[i] if net > 0 else low[i]
