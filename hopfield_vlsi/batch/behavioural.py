"""A network or a circuit of behavioural neurons, as a system for the stepper."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.batch import wires
from hopfield_vlsi.batch.job import Desk, Job, Rules
from hopfield_vlsi.batch.lanes import padded, width_of, zeros
from hopfield_vlsi.batch.neurons import CAPACITANCE, SHARE, Chip, Parts, Stages, turn
from hopfield_vlsi.batch.runs import System, Turn
from hopfield_vlsi.batch.synapses import (
    SHARED,
    WIRED,
    Multiply,
    Synapses,
    best_layout,
    laid_out,
    shared_product,
)
from hopfield_vlsi.hardware.variation import NEURON_DRAWS, places, tolerances
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.hardware import Hardware
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.weights import StructuredWeights, synapse_count

_NONE = np.zeros(0, np.int64)
_NO_LADDERS = wires.Ladders(_NONE, zeros(0), _NONE, _NONE)
_NO_SPREAD = tolerances(Hardware(), 0.0, 0)


def network_system(network: Network) -> System:
    weights: Any = network.weights
    structured = isinstance(weights, StructuredWeights)
    layout = SHARED if structured else best_layout(weights.shape, synapse_count(weights), shared=True)
    entries = sparse.coo_array(weights.shape if layout == SHARED else weights)
    synapses = laid_out(layout, weights.shape, entries.row, entries.col, entries.data, entries.row)
    none = np.zeros(network.size)
    neurons = _neurons(network.leak, network.tau, network.bias, none, none)
    parts = Parts(Stages(), neurons, synapses, _NO_LADDERS, False, _NO_SPREAD)
    return _system(network, parts, weights, [1 / network.gain])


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
        wires.ladders_of(circuit, rows, sources, width) if wired else _NO_LADDERS,
        varied is not None,
        tolerances(varied, np.abs(siemens).max(initial=0), seed) if varied else _NO_SPREAD,
    )
    swing, reach = np.full(size, circuit.swing), 1 / circuit.gain
    scales = [reach] + [swing] * max(stages.amplifier, stages.inverter) + [reach] * bool(stages.opamp)
    shared = sparse.csr_array((siemens, (rows, sources)), shape) if layout == SHARED else None
    return _system(circuit, parts, shared, scales)


def _stages(circuit: Circuit) -> Stages:
    amplifier, integrating = circuit.amplifier, circuit.topology == "virtual-ground"
    poles = np.array(
        [amplifier.bandwidth or 0, amplifier.inverter_delay, integrating and amplifier.bandwidth or 0]
    )
    planes = np.cumsum(poles > 0) * (poles > 0)
    return Stages(
        integrating,
        *planes.tolist(),
        omega=2 * np.pi * (amplifier.bandwidth or 0.0),
        slew_rate=float(amplifier.slew_rate or np.inf),
        rail=float(amplifier.rail or np.inf),
        inverter_gain=float(amplifier.inverter_gain),
        inverter_delay=float(amplifier.inverter_delay),
        opamp_gain=float(amplifier.opamp_gain),
        output_resistance=float(amplifier.output_resistance),
        shunt=float(amplifier.input_capacitance + 2 * circuit.size * circuit.wires.capacitance),
    )


def _neurons(*rows: Array) -> Array:
    neurons = padded(rows)
    neurons[CAPACITANCE, len(rows[0]) :] = 1.0
    return neurons


def _system(model: Network | Circuit, parts: Parts, shared: Any, scales: list[Array]) -> System:
    multiply, rows = shared_product(shared) if parts.synapses.layout == SHARED else (None, 1)
    matrix = None if parts.varied else _fixed_matrix(parts)
    return System(model, np.array(scales), partial(_worker, parts, matrix, multiply, rows), rows)


def _fixed_matrix(parts: Parts) -> Array:
    if parts.synapses.layout != WIRED:
        return parts.synapses.nominal
    matrix = _wired_matrix(parts)
    wires.reduce(parts.ladders, parts.synapses.nominal, wires.scratch_for(parts.ladders), matrix)
    return matrix


def _wired_matrix(parts: Parts) -> Array:
    return zeros(
        parts.synapses.inputs * parts.neurons.shape[1] * (2 if parts.stages.output_resistance else 1)
    )


def _worker(parts: Parts, matrix: Array | None, multiply: Multiply | None, rows: int) -> Turn:
    """Set aside one thread's memory."""
    synapses: Synapses = parts.synapses
    width, siemens = parts.neurons.shape[1], zeros(len(synapses.nominal) * parts.varied)
    if matrix is None:
        matrix = _wired_matrix(parts) if synapses.layout == WIRED else siemens
    neurons, draws, scratch = (
        zeros(SHARE + 1, width),
        zeros(NEURON_DRAWS, width),
        wires.scratch_for(parts.ladders),
    )
    chip = Chip(neurons, draws, siemens, matrix, scratch, zeros(rows, 3 * width), zeros(rows, 2 * width))

    def work(rules: Rules, job: Job, desks: Desk) -> bool:
        busy = turn(parts, chip, rules, job, desks)
        if busy and multiply:
            with np.errstate(over="ignore", invalid="ignore"):  # the stepper rejects such a step
                multiply(chip.signals, chip.currents)
        return busy

    return work
