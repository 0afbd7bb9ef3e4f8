"""The ODE from the parts: the nodal equations, closed by the amplifiers' laws and limits."""

from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.weights import fastest_form
from hopfield_vlsi.nodal.equations import Equations


class PartsSystem:
    """The state is that of `Equations`, and the transient is in volts and amperes."""

    def __init__(self, equations: Equations, transient: Transient) -> None:
        self.equations = equations
        self.model = circuit = equations.circuit
        self.transient = transient
        initial = np.broadcast_to(transient.initial.reshape(-1), circuit.size)
        self.start = equations.start(initial, transient.control(0.0))
        self._laws = slice(equations.size, equations.size + circuit.size)
        self._rates = fastest_form(equations.rates)
        self._sensed = sensed = equations.nodes[equations.mesh.state]
        self._sense = fastest_form(sensed[:, : equations.size])
        feedthrough = sensed[:, self._laws.stop : self._laws.stop + circuit.size]
        self._feedthrough = fastest_form(feedthrough) if feedthrough.count_nonzero() else None

    def rate(self, t: Any, y: Array) -> Array:
        return self.rate_at(self.signals(t, y))

    def signals(self, t: Any, y: Array, law: Array | None = None) -> Array:
        """Return the x of `Equations`: the state, what the amplifiers' `law` asks for, and the biases."""
        bias = self.bias(t)
        if law is None:
            control = None if self.transient.gain is None else self.transient.gain(t)
            law = self.model.outputs(self._inputs(y, bias), control)
        return np.concatenate([y, law, bias if y.ndim == 1 else np.broadcast_to(bias, law.shape)], axis=-1)

    def rate_at(self, signals: Array) -> Array:
        return self._limited(self._rates.dot(signals.T).T, signals)

    def jacobian(self, t: float, y: Array) -> Any:
        circuit, amplifier = self.model, self.model.amplifier
        gain = circuit.gain_at(self.transient.control(t))
        signals = self.signals(t, y)
        slope = circuit.activation.slope(gain * (self._sensed @ signals + circuit.offset))
        slope *= circuit.swing * gain * (np.abs(signals[self._laws]) < (amplifier.rail or np.inf))
        jacobian = self._unlimited_jacobian(signals, slope)
        if not amplifier.slew_rate and not amplifier.rail:
            return jacobian
        free, limited = self._rates @ signals, self.rate_at(signals)
        held = limited != free
        railed = held & (np.abs(limited) != (amplifier.slew_rate or np.inf))
        pull = sparse.diags_array(2 * np.pi * (amplifier.bandwidth or 0.0) * railed)
        return jacobian * ~held[:, None] - pull

    def observe(self, t: Array, y: Array) -> tuple[Array, Array]:
        outputs, signals = self.equations.nodes[self.equations.mesh.output], self.signals(t, y).T
        return (self._sensed @ signals).T, (outputs @ signals).T

    def bias(self, t: Any) -> Array:
        """Return the bias currents, broadcastable to (..., N)."""
        steady = self.model.bias_current
        return steady if self.transient.bias is None else steady + self.transient.added_bias(t)

    def _unlimited_jacobian(self, signals: Array, slope: Array) -> Any:
        """`slope` is that of each amplifier's law."""
        return self._rates[:, : self.equations.size] + (self._rates[:, self._laws] * slope) @ self._sense

    def _inputs(self, y: Array, bias: Array) -> Array:
        u = self._sense.dot(y.T).T
        return u if self._feedthrough is None else u + (self._feedthrough @ bias.T).T

    def _limited(self, rate: Array, signals: Array) -> Array:
        """An op-amp nears its rail no faster than its own pole, and no source outruns the slew rate."""
        amplifier = self.model.amplifier
        if amplifier.rail and amplifier.bandwidth and self.model.topology == "virtual-ground":
            opamps = slice(self.equations.size - self.model.size, self.equations.size)
            omega, source = 2 * np.pi * amplifier.bandwidth, signals[..., opamps]
            _clip(rate[..., opamps], omega * (-amplifier.rail - source), omega * (amplifier.rail - source))
        if amplifier.slew_rate:
            _clip(rate[..., self.equations.charges :], -amplifier.slew_rate, amplifier.slew_rate)
        return rate


def _clip(values: Array, low: Array | float, high: Array | float) -> None:
    """In place; several times quicker than np.clip on short vectors."""
    np.minimum(np.maximum(values, low, out=values), high, out=values)
