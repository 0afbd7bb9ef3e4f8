"""Choosing resistors and capacitors to suit a measured neuron."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.activation import Activation
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.units import si
from hopfield_vlsi.core.weights import as_sparse
from hopfield_vlsi.devices.neuron_model import HEAVIEST_LOAD, WORST_ERROR, NeuronModel
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.hardware.synthesis import HEADROOM, check_parts, check_realisable, two_digits_below

_REPLACED = (
    *("swing", "quiescent_power", "open_loop_gain", "amplifier_bandwidth", "slew_rate", "rail"),
    *("output_resistance", "input_capacitance", "inverter_gain_error", "inverter_delay"),
)
_NOT_MODELLED = ("topology", "wire_resistance", "wire_capacitance")


class _Levels(NamedTuple):
    """The `centre` and `half` span of each neuron's two outputs, shape (N, 2), and its `gain`, shape (N,):
    the share of that half span per volt of input."""

    centre: Array
    half: Array
    gain: Array


def by_output(conductance: sparse.csr_array) -> sparse.csr_array:
    """Return unsigned siemens, shape (N, 2 N): column 2 j is neuron j's output, and 2 j + 1 its inverse."""
    rows, columns = conductance.shape
    entries = np.abs(conductance.data), 2 * conductance.indices + (conductance.data < 0), conductance.indptr
    return sparse.csr_array(entries, shape=(rows, 2 * columns))


def synthesize_around(
    design: Design, network: Network, gain: Array, neuron: NeuronModel, ramped: bool
) -> tuple[Circuit, Scales, Array, list[str]]:
    """The node is at ``threshold + s u``, so s sets the loop gain. Biases cancel the outputs' centres."""
    check_realisable(network, passive=True)
    middle, half = _output_range(network.activation)
    weights = sparse.csr_array(as_sparse(network.weights) * half)
    bias = network.bias + as_sparse(network.weights) @ np.full(network.size, middle)
    gain = gain * network.activation.slope(np.zeros(network.size)) / half
    siemens = _siemens_per_weight(weights, design.hardware, neuron)
    levels = _levels(neuron, siemens * by_output(weights).sum(axis=0).reshape(-1, 2))
    swing = float(levels.half.min())
    conductance = weights * siemens
    conductance.data *= swing / levels.half.reshape(-1)[by_output(weights).indices]

    room = min(swing, neuron.threshold - neuron.inputs[0], neuron.inputs[-1] - neuron.threshold)
    widest = two_digits_below(room / (HEADROOM * _peak(design, network, weights, bias)))
    boosted = ramped & network.activation.scheduled
    exact = np.array([float(f"{each:.3g}") for each in gain / levels.gain])
    volts = np.where(boosted, widest, np.minimum(exact, widest))
    boost = gain / (volts * levels.gain) if ramped else np.ones(network.size)
    amperes = np.full(network.size, siemens * swing)
    node, capacitance = amperes * network.leak / volts, amperes * network.tau / volts
    check_parts(conductance, capacitance)
    drawn = 0.0 if ramped else np.interp(neuron.threshold, neuron.inputs, neuron.input_current)
    trim = node * neuron.threshold - by_output(conductance) @ levels.centre.reshape(-1) + drawn
    circuit = Circuit(
        conductance,
        capacitance,
        leak_resistance=1 / (node - abs(conductance).sum(axis=1)),
        bias_current=amperes * bias + trim,
        gain=boost * levels.gain,
        swing=swing,
        activation=_as_tanh(network.activation),
        offset=-neuron.threshold,
    )
    unit = float(levels.half[:, 0].mean()) / half
    scales = Scales(volts, amperes, unit, neuron.threshold, float(levels.centre[:, 0].mean()) - middle * unit)
    return circuit, scales, boost, _shortfall(neuron, (volts * circuit.gain / gain).min())


def fit_around(
    circuit: Circuit, neuron: NeuronModel, control: float
) -> tuple[Circuit, Scales, Array, list[str]]:
    if _output_range(circuit.activation)[0] or control != 1:
        raise UnsupportedError(
            "with [neuron], a [circuit]'s amplifiers are the measured ones, which swing about the reference; "
            "remove the logistic activation and any constant gain in [transient]"
        )
    ones, activation = np.ones(circuit.size), _as_tanh(circuit.activation)
    gain, offset = ones * neuron.gain / neuron.swing, circuit.offset - neuron.threshold
    fitted = replace(circuit, gain=gain, swing=neuron.swing, activation=activation, offset=offset)
    note = f"{neuron.name} takes the place of the circuit's gain, swing and activation, its ideal amplifier"
    return fitted, Scales.unity(circuit.size), ones, [note]


def _output_range(activation: Activation) -> tuple[float, float]:
    """The middle of the outputs' range, and half of its span."""
    (low, high), *others = {(each.law.low, each.law.high) for each in activation.populations}
    if others or not np.isfinite(high - low):
        names = ", ".join(each.law.name for each in activation.populations)
        raise UnsupportedError(
            f"a real neuron saturates at both ends, alike in all populations, so it cannot be {names}; "
            "remove [neuron], or use tanh, logistic, atan or piecewise-linear"
        )
    return (high + low) / 2, (high - low) / 2


def _as_tanh(activation: Activation) -> Activation:
    return Activation(tuple(replace(each, activation="tanh") for each in activation.populations))


def _siemens_per_weight(weights: sparse.csr_array, hardware: Hardware, neuron: NeuronModel) -> float:
    """As asked, or else so that the busiest output drives the neuron's `load`."""
    strongest = np.abs(weights.data).max(initial=0)
    if not strongest:
        return 1 / (hardware.unit_resistance or neuron.load)
    busiest = by_output(weights).sum(axis=0).max()
    limit = min(strongest / (busiest * neuron.load), 1 / (hardware.min_resistance or 1e-300))
    return float((1 / hardware.unit_resistance if hardware.unit_resistance else limit) / strongest)


def _levels(neuron: NeuronModel, siemens: Array) -> _Levels:
    """Measure each neuron's outputs under its own loads, shape (N, 2)."""
    siemens, step = np.minimum(siemens, HEAVIEST_LOAD / neuron.load), 0.05 * neuron.swing / neuron.gain
    ends = np.clip(neuron.threshold + np.array([-100, -1, 1, 100]) * step, *neuron.inputs[[0, -1]])
    low, below, above, high = neuron.rest(np.outer(ends, np.ones(len(siemens))), siemens)
    # An output with no synapses has no say in the gain, however steep it is.
    say = siemens + 1e-6 / neuron.load
    gain = np.average(2 * (above - below) / (high - low), axis=1, weights=say) / (ends[2] - ends[1])
    return _Levels((high + low) / 2, np.abs(high - low) / 2, gain)


def _peak(design: Design, network: Network, weights: sparse.csr_array, bias: Array) -> float:
    """The largest state. A problem's chip must not depend on which of its inputs is applied."""
    run = design.transient
    added = 0.0 if design.problem else np.abs(run.added_bias(run.breakpoints))
    driven = (abs(weights).sum(axis=1) + np.abs(bias) + added) / network.leak
    return float(max(driven.max(), np.abs(run.initial).max(), 1.0))


def _shortfall(neuron: NeuronModel, share: float) -> list[str]:
    if share > 0.99:
        return []
    return [f"the gain of {neuron.name}, {neuron.gain:.3g}, gives as little as {share:.0%} of the design's"]


def check_hardware(hardware: Hardware) -> None:
    for names, reason in (
        (_REPLACED, "the measured neuron takes the place of"),
        (_NOT_MODELLED, "real neurons are built on passive nodes with ideal wires, which rules out"),
    ):
        if given := [name for name in names if getattr(hardware, name) != getattr(Hardware, name)]:
            raise UnsupportedError(f"{reason} {', '.join(given)}; change [hardware], or remove [neuron]")


def check_range(circuit: Circuit, neuron: NeuronModel) -> None:
    """Refuse a load, a speed or a capacitor that the model was not shown to hold for."""
    siemens, tau = by_output(circuit.conductance).sum(axis=0), circuit.time_constants.min()
    if siemens.max() * neuron.load > HEAVIEST_LOAD:
        raise UnsupportedError(
            f"neuron {siemens.argmax() // 2} drives {si(1 / siemens.max(), 'Ohm')}, but the model of "
            f"{neuron.name} holds down to {si(neuron.load / HEAVIEST_LOAD, 'Ohm')}; "
            "set load in [neuron] to that, or use larger resistors"
        )
    if np.isinf(neuron.fastest):
        raise UnsupportedError(
            f"the model misses {neuron.name} by {neuron.errors[1, -1]:.0%} even when it is driven slowly, "
            f"and the limit is {WORST_ERROR:.0%}; it needs a neuron with no memory of its own"
        )
    if tau < neuron.fastest:
        raise UnsupportedError(
            f"the fastest time constant is {si(tau, 's')}, but the model of {neuron.name} holds from "
            f"{si(neuron.fastest, 's')} up; raise tau, or use a faster neuron"
        )
    if circuit.capacitance.min() < (farads := neuron.input_capacitance.max()):
        raise UnsupportedError(
            f"the smallest capacitor is {si(circuit.capacitance.min(), 'F')}, below the {si(farads, 'F')} "
            f"input of {neuron.name}, where its model ends; raise tau, or lower load in [neuron]"
        )
