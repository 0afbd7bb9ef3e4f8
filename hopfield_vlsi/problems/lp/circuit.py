"""The network that solves a program, and what its outputs stand for."""

from itertools import groupby

import numpy as np

from hopfield_vlsi.core.activation import Population
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.settling import LONGEST_MOTION
from hopfield_vlsi.problems.lp.program import Program
from hopfield_vlsi.problems.lp.scaling import scale_factors

MEMORY = 10.0
"""The time constant of a row's memory, in units of tau. Above 1 it damps the loop."""
DAMPER = 500.0
"""The time constant of a variable's damper."""
LONGEST_UNDAMPED = LONGEST_MOTION * MEMORY
"""The longest run, in units of tau, in which a network without dampers is allowed to ring."""
RELEASE = 0.3
"""The leak of a variable that is held at zero, which keeps its node from winding up."""
START = -0.01
"""Every node's start. At zero a one-sided amplifier sits on its corner, where SPICE's steps collapse."""
MOST_BIAS = 2.0
"""Neurons share their node volts, so the bias of a loose row would otherwise squeeze every signal."""
_WEAKEST = 1e-14


class Layout:
    """A neuron for each variable z, then one for each row's price p, then one for each price's memory w.

    With the program scaled to ``D z >= e`` and costs c, Tank and Hopfield's circuit is
    ``tau dz/dt = -c - D'p`` with ``p = min(D z - e, 0)``, which must violate a row to price it. Here
    ``p = min(D z - e + w, 0)`` and w follows p, so at rest no row is violated. An equality's p is linear.
    A variable of one sign has a one-sided amplifier whose feedback cancels its leak: it integrates, and stops
    at exactly zero.

    Nearly parallel rows make a loop that rings for far longer than a memory can damp. So for a long run each
    variable also gets a damper: a slow copy of itself, which pulls on it weakly and not at all at rest.

    One unit of z stands for `units` of x, and one of p or w for `price_units` of the dual's variables.
    """

    def __init__(self, program: Program, stated: int) -> None:
        across, down, objective = scale_factors(program, stated)
        self.program = program
        self.units = np.where(program.signs > 0, -down, down)  # a one-sided output is never positive
        self.price_units = -across / objective
        self.rows = across[:, None] * program.rows * self.units
        self.limits = across * program.limits
        self.cost = objective * program.cost * self.units

    def network(self, tau: float, duration: float) -> Network:
        (m, n), signed = self.rows.shape, self.program.signs != 0
        k = n * (duration > LONGEST_UNDAMPED)
        z, p, w, damper = np.split(np.arange(n + 2 * m + k), [n, n + m, n + 2 * m])
        weights = np.zeros((n + 2 * m + k,) * 2)
        weights[np.ix_(p, z)] = _pace(self.limits)[:, None] * self.rows
        weights[np.ix_(z, p)] = -_pace(self.cost)[:, None] * self.rows.T
        weights[np.abs(weights) < _WEAKEST] = 0.0
        weights[z, z] = RELEASE * signed
        weights[p, w] = weights[w, p] = weights[damper, z[:k]] = 1.0
        weights[z[:k], damper] = 1 / DAMPER
        bias = -np.concatenate([self.cost, self.limits, np.zeros(m + k)]).clip(-MOST_BIAS, MOST_BIAS)
        leak = np.concatenate([RELEASE * signed + bool(k) / DAMPER, np.ones(2 * m + k)])
        one_sided = np.concatenate([signed, ~self.program.equal, np.zeros(m + k, bool)])
        roles = np.repeat(range(4), [n, m, m, k])
        populations = [
            Population("one-sided" if sided else "linear", len(list(alike)))
            for (sided, _), alike in groupby(zip(one_sided, roles, strict=True))
        ]
        return Network(weights, bias, 1.0, tau * np.array([1, 1, MEMORY, DAMPER])[roles], leak, populations)

    def positions(self, outputs: Array) -> tuple[Array, Array]:
        """Return z and the prices: the memory of each row that is active, which is steadier than its p."""
        z, p, w = self._split(outputs)
        return z, w * (p != 0)

    def drifts(self, outputs: Array) -> tuple[Array, Array]:
        """Return the directions in which the outputs drive z and w."""
        z, p, w = self._split(outputs)
        return -_pace(self.cost) * (self.cost + p @ self.rows) * (z != 0), (p - w) * (p != 0)

    def _split(self, outputs: Array) -> list[Array]:
        m, n = self.rows.shape
        return np.split(outputs, [n, n + m, n + 2 * m])[:3]


def _pace(biases: Array) -> Array:
    """Return what a neuron's bias and synapses are scaled down by. That slows it, but moves no optimum."""
    return MOST_BIAS / np.maximum(np.abs(biases), MOST_BIAS)
