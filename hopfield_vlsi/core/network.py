"""The continuous Hopfield network, in dimensionless form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.activation import Activation, ActivationLike
from hopfield_vlsi.core.arrays import Array, assign, per_neuron
from hopfield_vlsi.core.weights import Weights, square, weighted_sum


@dataclass(frozen=True, eq=False, init=False)
class Network:
    """A continuous Hopfield network in dimensionless form, from which a circuit is synthesised.

    ``tau du/dt = -leak u + W v + bias``, with ``v = f(gain u)``.

    Parameters
    ----------
    weights : (N, N) array, SciPy sparse array or StructuredWeights
        ``weights[i, j]`` runs from neuron j into neuron i, and need not be symmetric.
    bias, gain, leak : number or (N,) array
        A leak of zero makes a neuron a pure integrator.
    tau : number or (N,) array
        Time constant, seconds.
    activation : str or sequence of Population
        The law f.

    Examples
    --------
    >>> latch = hv.Network([[0, 1], [1, 0]], bias=0.5, gain=4, tau=1e-6)
    >>> hv.simulate(latch).final_outputs.round(2)
    array([1., 1.])
    """

    weights: Weights
    bias: Array
    gain: Array
    tau: Array
    leak: Array
    activation: Activation

    def __init__(
        self,
        weights: Any,
        bias: ArrayLike = 0.0,
        gain: ArrayLike = 1.0,
        tau: ArrayLike = 1e-6,
        leak: ArrayLike = 1.0,
        activation: ActivationLike = "tanh",
    ) -> None:
        weights = square("weights", weights)
        size = weights.shape[0]
        assign(
            self,
            weights=weights,
            bias=per_neuron("bias", bias, size),
            gain=per_neuron("gain", gain, size, "positive"),
            tau=per_neuron("tau", tau, size, "positive"),
            leak=per_neuron("leak", leak, size, "non-negative"),
            activation=Activation.of(activation, size),
        )

    @property
    def size(self) -> int:
        return self.weights.shape[0]

    @cached_property
    def time_constants(self) -> Array:
        """Each node's decay time in seconds, shape (N,); `tau` itself where there is no leak."""
        return self.tau / np.where(self.leak > 0, self.leak, 1.0)

    @cached_property
    def symmetric(self) -> bool:
        """Whether W equals its transpose, which makes `energy` a Lyapunov function."""
        # Two random vectors settle it without listing the entries of a structured matrix.
        x, y = np.random.default_rng(0).standard_normal((2, self.size))
        wx, wy = weighted_sum(self.weights, x), weighted_sum(self.weights, y)
        return bool(abs(y @ wx - x @ wy) <= 1e-12 * (abs(y) @ abs(wx) + abs(x) @ abs(wy)))

    def gain_at(self, control: float | Array) -> Array:
        """Return the gain under a control of shape (...), shape (..., N)."""
        return self.gain * self.activation.gain_factor(control)

    def outputs(self, u: Array, control: float | Array = 1.0) -> Array:
        """Return v for states of shape (..., N), under a gain control of shape (...)."""
        return self.activation(self.gain_at(control) * u)

    def energy(self, u: Array, control: float | Array = 1.0) -> Array:
        """Return ``E = -v'Wv/2 - bias'v + sum(leak * integral of u dv)`` for u of shape (N,) or (K, N).

        The integral is written ``u f(gain u) - F(gain u)/gain``, which stays finite at the rails.
        """
        gain = self.gain_at(control)
        v = self.activation(gain * u)
        stored = u * v - self.activation.antiderivative(gain * u) / gain
        return np.sum(self.leak * stored - v * (weighted_sum(self.weights, v) / 2 + self.bias), axis=-1)
