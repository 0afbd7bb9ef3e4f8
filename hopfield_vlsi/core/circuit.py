"""The parts as built, in SI units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield_vlsi.core.activation import Activation, ActivationLike
from hopfield_vlsi.core.arrays import Array, assign, per_neuron, single
from hopfield_vlsi.core.synapse import Synapse
from hopfield_vlsi.core.weights import as_sparse, square
from hopfield_vlsi.errors import unknown

Topology = Literal["passive", "virtual-ground"]
IDEAL_OPAMP_GAIN = 1e9


@dataclass(frozen=True)
class AmplifierSpec:
    """What the amplifiers, inverters and integrating op-amps of a circuit share. None is unlimited.

    With a `bandwidth` (hertz) an amplifier follows its law through one pole, no faster than `slew_rate`,
    and an op-amp has that gain-bandwidth product. The inverter follows the amplifier's unloaded output,
    times ``-inverter_gain``, with the time constant `inverter_delay`. `rail` bounds amplifiers and op-amps.
    No gain control takes an amplifier past its `open_loop_gain`.
    """

    bandwidth: float | None = None
    slew_rate: float | None = None
    rail: float | None = None
    output_resistance: float = 0.0
    input_capacitance: float = 0.0
    inverter_gain: float = 1.0
    inverter_delay: float = 0.0
    opamp_gain: float = IDEAL_OPAMP_GAIN
    open_loop_gain: float | None = None

    @property
    def lag(self) -> float:
        """The time constant of an amplifier's pole in seconds; 0 without one."""
        return 1 / (2 * np.pi * self.bandwidth) if self.bandwidth else 0.0


@dataclass(frozen=True)
class Wires:
    """Ohms and farads per crossbar segment.

    Row i runs from its neuron's summing node past the columns of v0, -v0, v1, -v1, ..., one segment before
    each; a column runs from its amplifier past rows 0, 1, ... likewise. A segment's capacitance sits at the
    next synapse along its line, or at the last one.
    """

    resistance: float = 0.0
    capacitance: float = 0.0


@dataclass(frozen=True, eq=False, init=False)
class Circuit:
    """A Hopfield circuit stated by its parts, in SI units.

    On a passive node, ``C du/dt = sum_j |G_ij| (sign(G_ij) v_j - u) - u/R + I``.

    On virtual ground the synapses do not load the node: ``C du/dt = G v - u/R + I``. That integrator
    inverts, so there the positive conductances hang on the inverting outputs.
    Either way ``v = swing f(gain (u + offset))``.

    Parameters
    ----------
    conductance : (N, N) array or SciPy sparse array
        G, signed siemens, from neuron j into neuron i.
    capacitance, leak_resistance, bias_current : number or (N,) array
        C, R and I. An infinite R is no resistor.
    gain, offset : number or (N,) array
        Per volt, and volts. The gain is what the amplifier achieves at a gain control of 1.
    swing : float
        Volts.

    Examples
    --------
    >>> pair = hv.Circuit([[0, 1e-5], [1e-5, 0]], capacitance=1e-9, leak_resistance=1e5, gain=10)
    >>> pair.time_constants
    array([5.e-05, 5.e-05])
    """

    conductance: sparse.csr_array
    capacitance: Array
    leak_resistance: Array
    bias_current: Array
    gain: Array
    swing: float
    activation: Activation
    offset: Array
    topology: Topology
    amplifier: AmplifierSpec
    wires: Wires
    synapse: Synapse

    def __init__(
        self,
        conductance: Any,
        capacitance: ArrayLike,
        leak_resistance: ArrayLike = np.inf,
        bias_current: ArrayLike = 0.0,
        gain: ArrayLike = 1.0,
        swing: float = 1.0,
        activation: ActivationLike = "tanh",
        offset: ArrayLike = 0.0,
        topology: Topology = "passive",
        amplifier: AmplifierSpec | None = None,
        wires: Wires | None = None,
        synapse: Synapse | None = None,
    ) -> None:
        if topology not in get_args(Topology):
            raise unknown("topology", topology, get_args(Topology))
        conductance = as_sparse(square("conductance", conductance))
        size = conductance.shape[0]
        absent = np.asarray(leak_resistance, dtype=object) == np.inf
        leak = per_neuron("leak_resistance", np.where(absent, 1.0, leak_resistance), size, "positive")
        assign(
            self,
            conductance=conductance,
            capacitance=per_neuron("capacitance", capacitance, size, "positive"),
            leak_resistance=np.where(np.reshape(absent, -1), np.inf, leak),
            bias_current=per_neuron("bias_current", bias_current, size),
            gain=per_neuron("gain", gain, size, "positive"),
            swing=single("swing", swing, "positive"),
            activation=Activation.of(activation, size),
            offset=per_neuron("offset", offset, size),
            topology=topology,
            amplifier=amplifier or AmplifierSpec(),
            wires=wires or Wires(),
            synapse=synapse or Synapse(),
        )

    @property
    def size(self) -> int:
        return self.conductance.shape[0]

    @property
    def sign(self) -> int:
        """What a current into a summing node does to the state: an integrator inverts."""
        return 1 if self.topology == "passive" else -1

    @cached_property
    def node_conductance(self) -> Array:
        """Siemens of all the resistors on each summing node, shape (N,)."""
        return abs(self.conductance).sum(axis=1) + 1 / self.leak_resistance

    @cached_property
    def time_constants(self) -> Array:
        """Each node's decay time in seconds, shape (N,); a pure integrator's is set by its synapses."""
        leak = 1 / self.leak_resistance
        if self.topology == "passive":
            leak = self.node_conductance
        strongest = abs(self.conductance).max(axis=1).toarray().reshape(-1)
        siemens = np.where(leak > 0, leak, strongest)
        return self.capacitance / np.where(siemens > 0, siemens, siemens.max() or 1e-5)

    @cached_property
    def stage_gain(self) -> Array:
        """Each amplifier's volts per volt at its threshold, shape (N,)."""
        return self.swing * self.gain * self.activation.slope(np.zeros(self.size))

    @cached_property
    def gain_used(self) -> Array:
        """The share of its open-loop gain that each amplifier uses at a gain control of 1, shape (N,)."""
        return self.stage_gain / (self.amplifier.open_loop_gain or np.inf)

    def gain_at(self, control: float | Array) -> Array:
        """Return the gain under a control of shape (...), shape (..., N).

        A stage that is asked for g gives ``1 / (1/g + 1/A)``, and the control multiplies g alone.
        """
        factor = self.activation.gain_factor(control)
        return self.gain * factor / (1 + self.gain_used * (factor - 1))

    def outputs(self, u: Array, control: float | Array | None = None) -> Array:
        """Return the volts that unloaded amplifiers come to rest at, for node voltages of shape (..., N)."""
        gain = self.gain if control is None else self.gain_at(control)
        v = self.swing * self.activation(gain * (u + self.offset))
        rail = self.amplifier.rail
        return v if rail is None else np.minimum(np.maximum(v, -rail), rail)

    def part_count(self) -> dict[str, int]:
        leaks, kind = np.isfinite(self.leak_resistance).sum(), f"{self.synapse.kind}s"
        counts = count_parts(self.size, leaks, np.count_nonzero(self.bias_current), self.topology)
        return counts | {kind: counts.get(kind, 0) + self.conductance.nnz}


def count_parts(neurons: int, resistors: Any, current_sources: Any, topology: Topology) -> dict[str, int]:
    return {
        "resistors": int(resistors),
        "capacitors": neurons,
        "current_sources": int(current_sources),
        "amplifiers": neurons,
        "inverters": neurons,
        "opamps": neurons if topology == "virtual-ground" else 0,
    }
