"""The ODE of a circuit whose neurons follow a measured model."""

from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.weights import fastest_form
from hopfield_vlsi.devices.stage import Stage
from hopfield_vlsi.devices.synthesis import by_output
from hopfield_vlsi.nodal.mesh import pick

RESET_ROUNDS = 12


class MeasuredSystem:
    """``(C + Cin(x)) du/dt = sum |G| (v - u) - u/R + I - Iin(x)``, with the outputs v of `NeuronModel`.

    The state is u, then each neuron's output and inverse in turn, all in volts from the reference.
    """

    def __init__(self, stage: Stage, chip: Circuit, transient: Transient) -> None:
        self.stage, self.neuron, self.model, self.transient = stage, stage.neuron, chip, transient
        self._synapses = by_output(chip.conductance)
        self._gather, self._scatter = fastest_form(self._synapses), fastest_form(self._synapses.T.tocsr())
        self._loads = self._synapses.sum(axis=0).reshape(-1, 2)
        self._loading = float(stage.boost is None)  # a variable-gain stage hides the neuron's input
        entries = self._synapses.tocoo()
        self._rows, self._pins = pick(entries.row, chip.size), pick(entries.col, 2 * chip.size)
        self.start = self._released()

    def rate(self, t: Any, y: Array) -> Array:
        u, v = self.split(y)
        points = self.points(t, u, v)
        charging = self._inflow(t, u, v, points[..., 0]) / self._farads(points[..., 0])
        following = (self.neuron.target(points) - v) / self.neuron.delays
        return np.concatenate([charging, following.reshape(*u.shape[:-1], -1)], axis=-1)

    def jacobian(self, t: float, y: Array) -> Any:
        neuron, size, (u, v) = self.neuron, self.model.size, self.split(y)
        points = self.points(t, u, v)
        x, slopes = points[:, 0], neuron.slopes(points) / neuron.delays[:, None]
        drawn = self._loading * np.interp(x, neuron.inputs, np.gradient(neuron.input_current, neuron.inputs))
        per_farad = sparse.diags_array(1 / self._farads(x))
        own = np.arange(size), np.arange(size + 1)
        inside = (neuron.inputs[0] < x) & (x < neuron.inputs[-1])
        heard = sparse.bsr_array((slopes[..., :1] * (self._boost(t) * inside)[:, None, None], *own))
        tied = sparse.bsr_array((slopes[..., 1:], *own))
        synapses = self._synapses.copy()
        synapses.data *= self.model.synapse.slope(self._drops(u, v))
        drain, loads = synapses.sum(axis=1) + 1 / self.model.leak_resistance, synapses.sum(axis=0)
        held = slopes[..., 1:] * (1 - neuron.load * loads.reshape(-1, 1, 2)) - np.diag(1 / neuron.delays)
        blocks = [
            [per_farad * -(drain + drawn), per_farad @ synapses],
            [heard + neuron.load * tied @ synapses.T, sparse.bsr_array((held, *own))],
        ]
        return sparse.block_array(blocks, format="csr")

    def observe(self, t: Array, y: Array) -> tuple[Array, Array]:
        """Refuses a run that leaves the model's range."""
        u, v = self.split(y)
        self.neuron.check_points(self.points(t, u, v))
        return u, v[..., 0]

    def split(self, y: Array) -> tuple[Array, Array]:
        """Return u, shape (..., N), and both outputs, shape (..., N, 2)."""
        size = self.model.size
        return y[..., :size], y[..., size:].reshape(*y.shape[:-1], size, 2)

    def points(self, t: Any, u: Array, v: Array) -> Array:
        """Return where each neuron is in its model's table, shape (..., N, 3)."""
        return self.neuron.points(self._inputs(t, u), v, self.delivered(u, v))

    def delivered(self, u: Array, v: Array) -> Array:
        """Return the amperes out of each output, shape (..., N, 2)."""
        return self._loads * v - self._fed(u, v)

    def bias(self, t: Any) -> Array:
        steady = self.model.bias_current
        return steady if self.transient.bias is None else steady + self.transient.added_bias(t)

    def _fed(self, u: Array, v: Array) -> Array:
        """Return the amperes into each output, beyond those of its synapses taken as resistors to ground."""
        return ((self._scatter @ u.T).T - self._excess(u, v, self._pins)).reshape(*u.shape, 2)

    def _drops(self, u: Array, v: Array) -> Array:
        return (self._pins @ v.reshape(*u.shape[:-1], -1).T - self._rows @ u.T).T

    def _excess(self, u: Array, v: Array, ends: sparse.csr_array) -> Array | float:
        """Return what nonlinear synapses pass beyond their conductance, summed at one of their `ends`."""
        if self.model.synapse.linear:
            return 0.0
        drops = self._drops(u, v)
        return (self._synapses.data * (self.model.synapse.current(drops) - drops)) @ ends

    def _boost(self, t: Any) -> Array | float:
        if self.stage.boost is None:
            return 1.0
        return self.stage.boost * self.model.activation.gain_factor(self.transient.control(t))

    def _inputs(self, t: Any, u: Array) -> Array:
        x = self.stage.threshold + self._boost(t) * (u + self.model.offset)
        return (
            x if self._loading else np.minimum(np.maximum(x, self.neuron.inputs[0]), self.neuron.inputs[-1])
        )

    def _farads(self, x: Array) -> Array:
        return self.model.capacitance + self._loading * np.interp(
            x, self.neuron.inputs, self.neuron.input_capacitance
        )

    def _inflow(self, t: Any, u: Array, v: Array, x: Array) -> Array:
        synapses = (self._gather @ v.reshape(*u.shape[:-1], -1).T).T + self._excess(u, v, self._rows)
        drawn = self._loading * np.interp(x, self.neuron.inputs, self.neuron.input_current)
        return synapses - self.model.node_conductance * u + self.bias(t) - drawn

    def _released(self) -> Array:
        """Return the state just after the switches open: their voltage drop and injected charge included."""
        levels, siemens, charge = self.neuron.switch
        u = wanted = self.transient.initial_state(self.model.size)
        v = np.column_stack([u, u])
        for _ in range(RESET_ROUNDS):
            x = self._inputs(0.0, u)
            v = self.neuron.rest(x, self._loads, self._fed(u, v))
            closed = np.interp((u + wanted) / 2, levels, siemens)
            step = (self._inflow(0.0, u, v, x) + closed * (wanted - u)) / (
                closed + self.model.node_conductance
            )
            u = u + step
            if np.abs(step).max() < 1e-7 * self.neuron.swing:
                break
        return np.concatenate([u + np.interp(u, levels, charge) / self._farads(x), v.reshape(-1)])
