"""The power that a circuit draws, from its nodal equations."""

from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.devices.system import MeasuredSystem
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.ode.parts import PartsSystem

INCLUDES = (
    "what amplifier outputs and bias sources deliver, with no credit for power that flows back, plus "
    "quiescent_power for each amplifier, inverter and op-amp; not the output stages' own losses"
)
SUPPLY_INCLUDES = (
    "all that the neurons draw from their supplies, synapse currents included, from the supply current "
    "measured in ngspice; not the ideal reference, bias, reset and gain sources"
)
UNPOWERED = (
    "nothing, so there is no figure: in this run the neuron's model pushes current back into a supply, or "
    "gives its load more power than it draws; take the supply current from the data sheet"
)


@dataclass(frozen=True, eq=False)
class Power:
    """`watts` in all and the largest `amperes` out of any one amplifier, at the times `t`; shape (T,).

    `watts` is NaN where a neuron's model is not physical, and the run then has no figure of power.
    """

    t: Array
    watts: Array
    amperes: Array
    counted: str = INCLUDES

    @property
    def known(self) -> bool:
        return not np.isnan(self.watts).any()

    @property
    def includes(self) -> str:
        return self.counted if self.known else UNPOWERED

    @property
    def peak(self) -> float | None:
        return float(self.watts.max()) if self.known else None

    @property
    def final(self) -> float | None:
        return float(self.watts[-1]) if self.known else None

    def energy_until(self, end: float) -> float | None:
        t = np.append(self.t[self.t < end], end)
        return float(np.trapezoid(np.interp(t, self.t, self.watts), t)) if self.known else None


def supply_power_of(system: MeasuredSystem, t: Array, y: Array) -> Power:
    """Evaluate a circuit of real neurons along the states `y`, shape (T, n)."""
    neuron, (u, v) = system.neuron, system.split(y)
    points = system.points(t, u, v)
    drawn = neuron.supply_current(points).sum(axis=1) @ neuron.supplies
    # Where a neuron draws next to nothing, the spline can dip below zero.
    watts = np.where(neuron.is_powered(points).all(axis=1), np.maximum(drawn, 0), np.nan)
    return Power(t, watts, np.abs(system.delivered(u, v)).max(axis=(1, 2)), SUPPLY_INCLUDES)


def power_of(system: PartsSystem, t: Array, y: Array, quiescent: float) -> Power:
    """Evaluate along the states `y`, shape (T, n). `quiescent` is the watts of each idle amplifier."""
    mesh, nodes, circuit = system.equations.mesh, system.equations.nodes, system.model
    sources = np.concatenate([mesh.drive, mesh.inverse_drive, mesh.opamp_drive])
    signals = system.signals(t, y)
    instant = 1e-7 * circuit.time_constants.min()
    change = (system.signals(t + instant, y + instant * system.rate_at(signals)) - signals) / instant
    amperes = (mesh.conductance[sources] @ nodes) @ signals.T + (mesh.capacitance[sources] @ nodes) @ change.T
    bias = system.bias(t) * (nodes[mesh.summing] @ signals.T).T * circuit.sign
    delivered = np.vstack([amperes * (nodes[sources] @ signals.T), bias.T])
    watts = np.maximum(delivered, 0).sum(axis=0) + quiescent * len(sources)
    return Power(t, watts, np.abs(amperes).max(axis=0))
