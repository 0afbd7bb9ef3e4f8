"""A network or a circuit of behavioural neurons, as a system for the stepper."""

from dataclasses import replace
from functools import partial

import numpy as np

from hopfield_vlsi.batch import wires
from hopfield_vlsi.batch.kernel import Chip, Parts, turn_abreast, turn_alone
from hopfield_vlsi.batch.neurons import CAPACITANCE, GUESS, Stages
from hopfield_vlsi.batch.packed import PACKED_NEURONS, pack_of, turn_packed
from hopfield_vlsi.batch.runs import System, Turn
from hopfield_vlsi.batch.simd import LANES, padded, width_of, zeros
from hopfield_vlsi.batch.synapses import (
    DENSE,
    WIRED,
    Synapses,
    best_layout,
    fixed_panels,
    laid_out,
    runs_abreast,
    scratch_rows,
    structured,
)
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.weights import StructuredWeights, Weights, as_sparse, synapse_count
from hopfield_vlsi.hardware.variation import NEURON_PARTS, places, sigmas_of

_LISTED_NEURONS = 64  # up to here, structure saves nothing
_NO_SPREAD = sigmas_of(Hardware(), 0.0, 0)


def network_system(network: Network) -> System:
    none = np.zeros(network.size)
    neurons = _neurons(network.leak, network.tau, network.bias, none, none)
    synapses = _weights_as_synapses(network.weights)
    parts = Parts(Stages(), neurons, synapses, wires.NO_LADDERS, False, _NO_SPREAD)
    return _system(network, parts, [1 / network.gain])


def circuit_system(circuit: Circuit, varied: Hardware | None = None, seed: int = 0) -> System:
    """With `varied`, each run is on a chip of its own, drawn from `circuit` with those tolerances."""
    stages, size, width = _stages(circuit), circuit.size, width_of(circuit.size)
    entries = circuit.conductance.tocoo()
    rows, sources, siemens = entries.row, entries.col, -entries.data if stages.integrating else entries.data
    wired = bool(circuit.wires.resistance or stages.output_resistance)
    shape = size, size
    if wired or stages.inverter or stages.inverter_gain != 1:
        shape, sources, siemens = (size, width + size), sources + width * (siemens < 0), np.abs(siemens)
    layout = WIRED if wired else best_layout(shape, len(rows), shared=varied is None)
    synapses = laid_out(layout, shape, rows, sources, siemens, places(rows, entries.col, size))
    leak, load = 1 / circuit.leak_resistance, np.bincount(rows, np.abs(siemens), size)
    parts = Parts(
        stages,
        _neurons(leak, circuit.capacitance, circuit.bias_current, circuit.offset, load),
        synapses._replace(inputs=3 * width) if wired else synapses,
        wires.ladders_of(circuit, rows, sources, width) if wired else wires.NO_LADDERS,
        varied is not None,
        sigmas_of(varied, np.abs(siemens).max(initial=0), seed) if varied else _NO_SPREAD,
    )
    swing, reach = np.full(size, circuit.swing), 1 / circuit.gain
    amplifiers = max(stages.amplifier, stages.inverter)
    opamps = max(stages.opamp, stages.pin, amplifiers) - amplifiers
    return _system(circuit, parts, [reach] + [swing] * amplifiers + [reach] * opamps)


def _weights_as_synapses(weights: Weights) -> Synapses:
    if isinstance(weights, StructuredWeights) and weights.shape[0] > _LISTED_NEURONS:
        return structured(weights)
    layout = best_layout(weights.shape, synapse_count(weights), shared=True)
    if layout == DENSE and isinstance(weights, np.ndarray):
        return fixed_panels(weights)
    entries = as_sparse(weights).tocoo()
    return laid_out(layout, weights.shape, entries.row, entries.col, entries.data, entries.row)


def _stages(circuit: Circuit) -> Stages:
    amplifier, integrating = circuit.amplifier, circuit.topology == "virtual-ground"
    shunt = amplifier.input_capacitance + 2 * circuit.size * circuit.wires.capacitance
    opamp = integrating and amplifier.bandwidth
    pin = opamp and amplifier.output_resistance and shunt
    poles = np.array([bool(each) for each in (amplifier.bandwidth, amplifier.inverter_delay, opamp, pin)])
    planes = (np.cumsum(poles) * poles).tolist()
    return Stages(
        integrating=integrating,
        amplifier=planes[0],
        inverter=planes[1],
        opamp=planes[2],
        pin=planes[3],
        omega=2 * np.pi * (amplifier.bandwidth or 0.0),
        slew_rate=float(amplifier.slew_rate or np.inf),
        rail=float(amplifier.rail or np.inf),
        inverter_gain=float(amplifier.inverter_gain),
        inverter_delay=float(amplifier.inverter_delay),
        opamp_gain=float(amplifier.opamp_gain),
        output_resistance=float(amplifier.output_resistance),
        shunt=float(shunt),
        pin_farads=float(amplifier.input_capacitance),
    )


def _neurons(*rows: Array) -> Array:
    neurons = padded(rows)
    neurons[CAPACITANCE, len(rows[0]) :] = 1.0
    return neurons


def _system(model: Network | Circuit, parts: Parts, scales: list[Array]) -> System:
    synapses, width = parts.synapses, width_of(model.size)
    packed = len(scales) == 1 and synapses.layout == DENSE and synapses.inputs <= width <= PACKED_NEURONS // 2
    rows = PACKED_NEURONS // width if packed else 1 if parts.varied else runs_abreast(synapses, model.size)
    worker = partial(_worker, parts, None if parts.varied else _fixed_matrix(parts), packed)
    system = System(model, np.array(scales), worker, rows)
    # An output that is slewing keeps its error until it catches up.
    return replace(system, slack=3.0) if parts.stages.slew_rate < np.inf else system


def _fixed_matrix(parts: Parts) -> Array:
    if parts.synapses.layout != WIRED:
        return parts.synapses.nominal
    matrix = _wired_matrix(parts)
    wires.reduce(parts.ladders, parts.synapses.nominal, wires.scratch_for(parts.ladders), matrix)
    return matrix


def _wired_matrix(parts: Parts) -> Array:
    planes = 2 if parts.stages.output_resistance else 1
    return zeros(parts.synapses.inputs * planes * parts.neurons.shape[1])


def _chip(parts: Parts, matrix: Array | None, rows: int) -> Chip:
    synapses, width = parts.synapses, parts.neurons.shape[1]
    siemens = zeros(len(synapses.nominal) * parts.varied)
    if matrix is None:
        matrix = _wired_matrix(parts) if synapses.layout == WIRED else siemens
    return Chip(
        neurons=zeros(GUESS + 1, width),
        draws=zeros(NEURON_PARTS, width),
        siemens=siemens,
        matrix=matrix,
        scratch=wires.scratch_for(parts.ladders),
        across=zeros(scratch_rows(synapses), LANES),
        signals=zeros(rows, 3 * width),
        currents=zeros(rows, 2 * width),
        guesses=np.zeros(1, np.int64),
    )


def _worker(parts: Parts, matrix: Array | None, packed: bool, rows: int) -> Turn:
    """Set aside one thread's memory."""
    chip = _chip(parts, matrix, rows)
    if packed:
        return partial(turn_packed, pack_of(chip, rows), parts, chip)
    return partial(turn_alone if rows == 1 else turn_abreast, parts, chip)
