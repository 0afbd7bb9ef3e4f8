"""The ODE from the weights: the dynamics that the user asked for, with no parts in sight."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.weights import as_sparse, fastest_form, weighted_sum


class WeightsSystem:
    """``tau du/dt = -leak u + W f(gain u) + bias``."""

    def __init__(self, network: Network, transient: Transient) -> None:
        self.model = network
        self.transient = transient
        self.start = np.broadcast_to(transient.initial.reshape(-1), network.size)
        self._weights = fastest_form(network.weights)

    def rate(self, t: Any, y: Array) -> Array:
        network = self.model
        drive = weighted_sum(self._weights, network.activation(self._gain(t) * y)) + network.bias
        if self.transient.bias is not None:
            drive += self.transient.added_bias(t)
        return (drive - network.leak * y) / network.tau

    def jacobian(self, t: float, y: Array) -> Any:
        network, gain = self.model, self._gain(t)
        coupling = self._synapses * (gain * network.activation.slope(gain * y))
        return (coupling - sparse.diags_array(network.leak)) / network.tau[:, None]

    def observe(self, t: Array, y: Array) -> tuple[Array, Array]:
        return y, self.model.activation(self._gain(t) * y)

    def _gain(self, t: Any) -> Array:
        network, schedule = self.model, self.transient.gain
        return network.gain if schedule is None else network.gain_at(schedule(t))

    @cached_property
    def _synapses(self) -> Any:
        return fastest_form(as_sparse(self.model.weights))
