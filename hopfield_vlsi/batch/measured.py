"""A circuit of measured neurons, as a system for the stepper. devices/system.py has its equations.

The slow plane is u, and the two fast planes are the outputs and their inverses.
"""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch import measured_table as tables
from hopfield_vlsi.batch.job import BIAS, OFFSET, POINT, RATES, Job, Rules, Slot, U, V, slot_at
from hopfield_vlsi.batch.runs import System, Turn
from hopfield_vlsi.batch.simd import (
    LANES,
    clip,
    greater,
    inlined,
    kernel,
    lanes,
    largest,
    padded,
    spread,
    width_of,
    zeros,
)
from hopfield_vlsi.batch.stepper import advance
from hopfield_vlsi.batch.synapses import Synapses, best_layout, laid_out, multiply, row_loads
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.devices.neuron_model import OVERHANG
from hopfield_vlsi.devices.stage import Stage
from hopfield_vlsi.devices.system import RESET_ROUNDS
from hopfield_vlsi.hardware import variation

_LEAK, _FARADS, _STEADY_BIAS, _OFFSET, _BOOST, _RAMPED, _PRESENT, _START, _INFLOW, _TOTAL_FARADS = range(10)
_WORK_PER_TURN = 200_000_000  # multiplications; Python then gets to see an interrupt
_FOR_EVER = 1e9
_AT_THE_EDGE = 1e-4  # of the time so far; shorter steps would only creep along the edge of the table
_SLACK = 300.0  # an output forgets its error within a delay; what lasts shows in u
_table_of = lru_cache(maxsize=4)(tables.table_of)


class _Parts(NamedTuple):
    """A nominal circuit. Its synapses are laid out twice: by `rows`, and by the outputs' `columns`.

    `loading` is 1 if the neurons' inputs hang on the nodes, and 0 behind variable-gain stages.
    """

    neurons: Array
    rows: Synapses
    columns: Synapses
    sigmas: variation.Sigmas
    threshold: float
    loading: float
    size: int


class _Chip(NamedTuple):
    """The chip being run. `loads`, `fed` and `outputs` have two planes; the last two, and `sums`, one row."""

    neurons: Array
    rows: Array
    columns: Array
    loads: Array
    fed: Array
    outputs: Array
    sums: Array
    across: Array
    work: Array


def measured_system(stage: Stage, circuit: Circuit, varied: Hardware | None, seed: int) -> System:
    """With `varied`, each run is on a chip of its own, drawn from `circuit` with those tolerances."""
    entries, size, width = circuit.conductance.tocoo(), circuit.size, width_of(circuit.size)
    sources, siemens = entries.col + width * (entries.data < 0), np.abs(entries.data)
    places, order = variation.places(entries.row, entries.col, size), np.argsort(sources, kind="stable")
    layout = best_layout((size, 2 * width), entries.nnz, shared=False)
    boost = np.ones(size) if stage.boost is None else stage.boost
    ramped = circuit.activation.scheduled & (stage.boost is not None)
    leak = 1 / circuit.leak_resistance
    parts = _Parts(
        padded(
            [leak, circuit.capacitance, circuit.bias_current, circuit.offset, boost, ramped, np.ones(size)]
        ),
        laid_out(layout, (size, 2 * width), entries.row, sources, siemens, places),
        laid_out(
            layout, (2 * width, width), *(each[order] for each in (sources, entries.row, siemens, places))
        ),
        variation.sigmas_of(varied or Hardware(), siemens.max(initial=0), seed),
        stage.threshold,
        float(stage.boost is None),
        size,
    )
    swing = np.full(size, circuit.swing)
    worker = partial(_worker, parts, _table_of(stage.neuron))
    return System(circuit, np.array([1 / circuit.gain, swing, swing]), worker, slack=_SLACK)


def _worker(parts: _Parts, table: tables.Table, runs: int) -> Turn:
    """Set aside one thread's memory."""
    width = width_of(parts.size)
    chip = _Chip(
        neurons=zeros(_TOTAL_FARADS + 1, width),
        rows=zeros(len(parts.rows.nominal)),
        columns=zeros(len(parts.columns.nominal)),
        loads=zeros(2 * width),
        fed=zeros(1, 2 * width),
        outputs=zeros(1, 2 * width),
        sums=zeros(1, width),
        across=zeros(3 * width, LANES),
        work=zeros(tables.WORK_ROWS, LANES),
    )
    return partial(_turn, parts, table, chip)


@kernel
def _turn(parts: _Parts, table: tables.Table, chip: _Chip, rules: Rules, job: Job, slots: Slot) -> bool:
    slot, state, nodes = slot_at(slots, 0), slots.state[0], slots.nodes[0]
    clock, point, count = slot.clock, state[POINT : POINT + 1], slot.nodes.shape[1]
    for _ in range(1 + _WORK_PER_TURN // (len(chip.rows) + 100 * parts.size)):
        if not advance(rules, job, slot):
            return False
        rates = state[RATES + clock.stage]
        if clock.fresh:
            _make(parts, chip, job.chips[clock.run], nodes[OFFSET])
            _release(parts, table, chip, point, nodes[BIAS], clock.control, rates)
        inside = _solve(parts, table, chip, point, nodes[BIAS], clock.control, clock.lag, rates)
        for i in range(count):
            slot.nodes[U, i], slot.nodes[V, i] = slot.state[POINT, i], slot.state[POINT, count + i]
        if clock.stage == 0 and not inside:
            rates[0] = np.nan  # the step is refused
            if clock.end - clock.t < _AT_THE_EDGE * clock.t:
                clock.end = clock.t  # the run is given up, and the reference integrator says why
    return True


@inlined
def _make(parts: _Parts, chip: _Chip, number: int, offsets: Array) -> None:
    """Draw a chip. Its _LEAK is that of every resistor on the node."""
    own = chip.neurons
    variation.draw_neurons(parts.sigmas, number, parts.neurons, own[: variation.NEURON_PARTS])
    variation.draw_synapses(parts.sigmas, number, parts.rows.places, parts.rows.nominal, chip.rows)
    variation.draw_synapses(parts.sigmas, number, parts.columns.places, parts.columns.nominal, chip.columns)
    row_loads(parts.rows, chip.rows, chip.sums[0])
    row_loads(parts.columns, chip.columns, chip.loads)
    for i in range(parts.size, own.shape[1]):
        own[_OFFSET, i] = 0.0  # the padding is no neuron
    for i in range(parts.size):
        own[_LEAK, i] += chip.sums[0, i]
        offsets[i] = own[_OFFSET, i]
        chip.outputs[0, i] = chip.outputs[0, len(offsets) + i] = 0.0  # no guess is left from the last run


@inlined
def _release(
    parts: _Parts, table: tables.Table, chip: _Chip, point: Array, bias: Array, control: float, rates: Array
) -> None:
    """Move the start to where the switches hold it, add their charge, and put the outputs at rest."""
    own, size, width, z = chip.neurons, parts.size, len(bias), point[0]
    for i in range(size):
        own[_START, i] = z[i]
    for _ in range(RESET_ROUNDS):
        _solve(parts, table, chip, point, bias, control, _FOR_EVER, rates)
        longest = 0.0
        for i in range(size):
            closed = tables.switch(table, (z[i] + own[_START, i]) / 2, tables.SIEMENS)
            step = (own[_INFLOW, i] + closed * (own[_START, i] - z[i])) / (closed + own[_LEAK, i])
            z[i] += step
            longest = max(longest, abs(step))
        if longest < 1e-6 * table.swing:
            break
    for i in range(size):
        z[i] += tables.switch(table, z[i], tables.COULOMBS) / own[_TOTAL_FARADS, i]
        z[width + i], z[2 * width + i] = chip.outputs[0, i], chip.outputs[0, width + i]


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
    """Find the outputs `lag` past the point, and from them all the `rates`.

    Return whether every neuron is within its model's range.
    """
    nominal, own, count = lanes(parts.neurons), lanes(chip.neurons), len(bias) // LANES
    z, loads, fed, outputs = lanes(point[0]), lanes(chip.loads), lanes(chip.fed[0]), lanes(chip.outputs[0])
    multiply(parts.columns, chip.columns, point, chip.fed, chip.across, 2 * count, 0)
    excess, slopes = spread(0), lanes(rates)
    for i in range(count):
        present, j = nominal[_PRESENT, i], count + i
        boost = nominal[_BOOST, i] * (1 + nominal[_RAMPED, i] * (control - 1))
        x = parts.threshold + boost * (z[i] + own[_OFFSET, i])
        first = tables.Output(loads[i], fed[i], z[j], outputs[i])
        second = tables.Output(loads[j], fed[j], z[count + j], outputs[j])
        outputs[i], outputs[j], slopes[j], slopes[count + j], beyond = tables.follow(
            table, chip.work, x, first, second, present, lag
        )
        loading = present * parts.loading
        amperes, farads = tables.input_of(chip.work)
        own[_INFLOW, i] = (
            own[_STEADY_BIAS, i] + present * lanes(bias)[i] - own[_LEAK, i] * z[i] - loading * amperes
        )
        own[_TOTAL_FARADS, i] = own[_FARADS, i] + loading * farads + (1 - present)
        astray = loading * abs(x - clip(x, table.input_range[0], table.input_range[1]))
        excess = greater(excess, greater(beyond, astray))
    multiply(parts.rows, chip.rows, chip.outputs, chip.sums, chip.across, count, 0)
    for i in range(count):
        own[_INFLOW, i] += lanes(chip.sums[0])[i]
        slopes[i] = own[_INFLOW, i] / own[_TOTAL_FARADS, i]
    return largest(excess) <= OVERHANG * table.swing
