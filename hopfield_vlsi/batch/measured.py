"""A circuit of measured neurons, as a system for the stepper. devices/system.py has its equations.

The slow plane is u, and the two fast planes are the outputs and their inverses.
"""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch import measured_table as tables
from hopfield_vlsi.batch.job import BIAS, OFFSET, POINT, RATES, Desk, Job, Rules, U, V, desk_at
from hopfield_vlsi.batch.lanes import inlined, kernel, width_of, zeros
from hopfield_vlsi.batch.runs import System, Turn
from hopfield_vlsi.batch.stepper import advance
from hopfield_vlsi.devices.build import MeasuredBuild
from hopfield_vlsi.devices.system import RESET_ROUNDS
from hopfield_vlsi.hardware import variation
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.hardware import Hardware

_LEAK, _FARADS, _STEADY_BIAS, _OFFSET, _BOOST, _RAMPED, _START, _INFLOW, _TOTAL_FARADS = range(9)
_STAGES_PER_TURN = 10_000_000  # divided by the synapses; Python then gets to see an interrupt
_FOR_EVER = 1e9
_OUTPUT_LEEWAY = 30  # an output forgets its error within a delay; what lasts shows in u
_table_of = lru_cache(maxsize=4)(tables.table_of)


class _Parts(NamedTuple):
    """A nominal circuit. Row i's `siemens` run from ``starts[i]``, and hang on the outputs `sources`."""

    neurons: Array
    siemens: Array
    starts: Array
    sources: Array
    places: Array
    tolerances: variation.Tolerances
    threshold: float
    boosted: bool


class _Chip(NamedTuple):
    """The chip being run. `loads`, `fed` and `outputs` have two entries for each neuron."""

    neurons: Array
    draws: Array
    siemens: Array
    loads: Array
    fed: Array
    outputs: Array
    cells: Array


def measured_system(build: MeasuredBuild, circuit: Circuit, varied: Hardware | None, seed: int) -> System:
    """With `varied`, each run is on a chip of its own, drawn from `circuit` with those tolerances."""
    entries, size = circuit.conductance.tocoo(), circuit.size
    boost = np.ones(size) if build.boost is None else build.boost
    ramped = circuit.activation.scheduled & (build.boost is not None)
    rows = (
        1 / circuit.leak_resistance,
        circuit.capacitance,
        circuit.bias_current,
        circuit.offset,
        boost,
        ramped,
    )
    parts = _Parts(
        np.array(rows),
        np.abs(entries.data),
        circuit.conductance.indptr.astype(np.uint32),
        (2 * entries.col + (entries.data < 0)).astype(np.uint32),
        variation.places(entries.row, entries.col, size),
        variation.tolerances(varied or Hardware(), np.abs(entries.data).max(initial=0), seed),
        build.threshold,
        build.boost is not None,
    )

    def worker(rows: int) -> Turn:
        own, draws = np.zeros((_TOTAL_FARADS + 1, size)), zeros(variation.NEURON_DRAWS, width_of(size))
        loads, fed, outputs = np.zeros((3, 2 * size))
        chip = _Chip(own, draws, np.zeros(entries.nnz), loads, fed, outputs, np.zeros(size, np.int64))
        return partial(_turn, parts, _table_of(build.model), chip)

    swing = np.full(size, _OUTPUT_LEEWAY * circuit.swing)
    return System(circuit, np.array([1 / circuit.gain, swing, swing]), worker)


@kernel
def _turn(parts: _Parts, table: tables.Table, chip: _Chip, rules: Rules, job: Job, desks: Desk) -> bool:
    desk, state, nodes = desk_at(desks, 0), desks.state[0], desks.nodes[0]
    clock, point, size, width = desk.clock, state[POINT], len(chip.cells), nodes.shape[1]
    for _ in range(1 + _STAGES_PER_TURN // (len(chip.siemens) + 100)):
        if not advance(rules, job, desk):
            return False
        if clock.fresh:
            _make(parts, chip, job.chips[clock.run], nodes[OFFSET])
            _release(parts, table, chip, point, nodes[BIAS], clock.control)
        rates = state[RATES + clock.stage]
        inside = _solve(parts, table, chip, point, nodes[BIAS], clock.control, clock.lag, rates)
        for i in range(size):
            rates[i] = chip.neurons[_INFLOW, i] / chip.neurons[_TOTAL_FARADS, i]
            nodes[U, i], nodes[V, i] = point[i], point[width + i]
        if clock.stage == 0 and not inside:
            rates[0] = np.nan  # the run is given up, and the reference integrator says why
    return True


@inlined
def _make(parts: _Parts, chip: _Chip, number: int, offsets: Array) -> None:
    """Draw a chip. Its _LEAK is that of every resistor on the node."""
    nominal, own, draws = parts.neurons, chip.neurons, chip.draws
    variation.draw_neurons(parts.tolerances, number, draws)
    variation.draw_synapses(parts.tolerances, number, parts.places, parts.siemens, chip.siemens)
    for k in range(len(chip.loads)):
        chip.loads[k] = chip.outputs[k] = 0.0
    for i in range(len(chip.cells)):
        own[_LEAK, i] = nominal[_LEAK, i] / draws[variation.LEAK, i]
        own[_FARADS, i] = nominal[_FARADS, i] * draws[variation.CAPACITOR, i]
        own[_STEADY_BIAS, i] = nominal[_STEADY_BIAS, i] * draws[variation.BIAS, i]
        offsets[i] = own[_OFFSET, i] = nominal[_OFFSET, i] + draws[variation.OFFSET, i]
        for k in range(parts.starts[i], parts.starts[i + 1]):
            own[_LEAK, i] += chip.siemens[k]
            chip.loads[parts.sources[k]] += chip.siemens[k]


@inlined
def _release(
    parts: _Parts, table: tables.Table, chip: _Chip, point: Array, bias: Array, control: float
) -> None:
    """Move the start to where the switches hold it, add their charge, and put the outputs at rest."""
    own, size, width = chip.neurons, len(chip.cells), len(bias)
    for i in range(size):
        own[_START, i] = point[i]
    for _ in range(RESET_ROUNDS):
        _solve(parts, table, chip, point, bias, control, _FOR_EVER, point[:0])
        largest = 0.0
        for i in range(size):
            closed = tables.switch(table, (point[i] + own[_START, i]) / 2, tables.SIEMENS)
            step = (own[_INFLOW, i] + closed * (own[_START, i] - point[i])) / (closed + own[_LEAK, i])
            point[i] += step
            largest = max(largest, abs(step))
        if largest < 1e-6 * table.swing:
            break
    for i in range(size):
        point[i] += tables.switch(table, point[i], tables.COULOMBS) / own[_TOTAL_FARADS, i]
        point[width + i], point[2 * width + i] = chip.outputs[2 * i], chip.outputs[2 * i + 1]


@inlined
def _solve(
    parts: _Parts,
    table: tables.Table,
    chip: _Chip,
    point: Array,
    bias: Array,
    control: float,
    lag: float,
    rates: Array,
) -> bool:
    """Find the outputs `lag` past the point, any `rates` of theirs, and the nodes' inflow and farads.

    Return whether every neuron is within its model's range.
    """
    own, size, width, inside = chip.neurons, len(chip.cells), len(bias), True
    for k in range(2 * size):
        chip.fed[k] = 0.0
    for i in range(size):
        for k in range(parts.starts[i], parts.starts[i + 1]):
            chip.fed[parts.sources[k]] += chip.siemens[k] * point[i]
    for i in range(size):
        boost = parts.neurons[_BOOST, i] * (control if parts.neurons[_RAMPED, i] else 1.0)
        x = parts.threshold + boost * (point[i] + own[_OFFSET, i])
        cell, along = tables.locate(table, x, chip.cells[i])
        pair = slice(2 * i, 2 * i + 2)
        before = point[width + i], point[2 * width + i]
        first, second, tied = tables.follow(
            table, cell, along, chip.loads[pair], chip.fed[pair], before, lag, chip.outputs[pair]
        )
        if len(rates):
            rates[width + i], rates[2 * width + i] = first, second
        amperes, farads = (0.0, 0.0) if parts.boosted else tables.input_of(table, cell, along)
        own[_INFLOW, i] = own[_STEADY_BIAS, i] + bias[i] - own[_LEAK, i] * point[i] - amperes
        own[_TOTAL_FARADS, i], chip.cells[i] = own[_FARADS, i] + farads, cell
        inside &= tied & (parts.boosted | tables.covers(table, x))
    for i in range(size):
        amperes = 0.0
        for k in range(parts.starts[i], parts.starts[i + 1]):
            amperes += chip.siemens[k] * chip.outputs[parts.sources[k]]
        own[_INFLOW, i] += amperes
    return inside
