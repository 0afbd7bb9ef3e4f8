"""A crossbar with wire and output resistance, reduced to the admittances between its pins.

Each row and column is a resistor ladder, which two passes solve exactly given the voltages on the lines that
cross it. Lines are solved in turn until nothing changes, for sixteen driven pins at a time.
"""

from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch.simd import LANES, Lanes, greater, inlined, kernel, lanes, largest, spread, zeros
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit

_CONVERGED = 5e-7
_UNIT = np.eye(LANES, dtype=np.float32)


class Ladders(NamedTuple):
    """Line p, the one on pin p of the signals, has the taps ``starts[p]`` to ``starts[p + 1]``.

    A tap has the `ohms` of the line before it, and its `synapse` joins it to the tap `facing` it.
    """

    starts: Array
    ohms: Array
    synapse: Array
    facing: Array


def ladders_of(circuit: Circuit, rows: Array, sources: Array, width: int) -> Ladders:
    """Lay out synapses into `rows` from `sources`: j for an output, and `width` + j for its inverse."""
    count = len(rows)
    line = np.concatenate([sources, 2 * width + rows])
    position = 1 + np.concatenate([rows, 2 * (sources % width) + sources // width])
    order = np.lexsort((position, line))
    line, position = line[order], position[order]
    first = np.diff(line, prepend=-1) != 0
    ohms = circuit.wires.resistance * (position - np.where(first, 0, np.roll(position, 1)))
    ohms += circuit.amplifier.output_resistance * (first & (line < 2 * width))
    facing = np.roll(np.argsort(order), count)[order].astype(np.uint32)
    starts = np.searchsorted(line, np.arange(3 * width + 1))
    return Ladders(starts, ohms.astype(np.float32), (order % max(count, 1)).astype(np.uint32), facing)


NO_LADDERS = Ladders(np.zeros(1, np.int64), zeros(0), np.zeros(0, np.uint32), np.zeros(0, np.uint32))


class Scratch(NamedTuple):
    """`shares` and `volts` are per tap, `loads` per line, and `amperes` per tap of the line being solved."""

    shares: Array
    loads: Array
    volts: Array
    amperes: Array


def scratch_for(ladders: Ladders) -> Scratch:
    taps, lengths = len(ladders.ohms), np.diff(ladders.starts)
    return Scratch(
        zeros(taps), zeros(len(lengths)), zeros(taps * LANES), zeros(lengths.max(initial=0) * LANES)
    )


@kernel
def reduce(ladders: Ladders, siemens: Array, scratch: Scratch, matrix: Array) -> None:
    """Fill the panels of `matrix` with the current into each summing node, then into each amplifier.

    By reciprocity, those are the currents into all the pins when that one pin alone is driven.
    """
    pins, panels, volts = len(scratch.loads), lanes(matrix), lanes(scratch.volts)
    for pin in range(pins):
        _divide(ladders, siemens, scratch, pin)
    for panel in range(len(panels) // pins):
        driven = (panel * LANES + 2 * pins // 3) % pins
        for tap in range(len(volts)):
            volts[tap] = spread(0)
        change = np.inf
        while change > _CONVERGED:
            changes = spread(0)
            for k in range(pins):
                pin = (driven + k) % pins
                drive = lanes(_UNIT[k])[0] if k < LANES else spread(0)
                panels[panel * pins + pin], moved = _solve_line(ladders, siemens, scratch, pin, drive)
                changes = greater(changes, moved)
            change = largest(changes)


@inlined
def _divide(ladders: Ladders, siemens: Array, scratch: Scratch, pin: int) -> None:
    """Inward from a line's open end, find its load and the share of a voltage that passes each segment."""
    load = np.float32(0)
    for tap in range(ladders.starts[pin + 1] - 1, ladders.starts[pin] - 1, -1):
        load += siemens[ladders.synapse[tap]]
        scratch.shares[tap] = np.float32(1) / (np.float32(1) + ladders.ohms[tap] * load)
        load *= scratch.shares[tap]
    scratch.loads[pin] = load


@inlined
def _solve_line(
    ladders: Ladders, siemens: Array, scratch: Scratch, pin: int, drive: Lanes
) -> tuple[Lanes, Lanes]:
    """Return the current into a line's pin, and how far its taps moved."""
    volts, amperes, shares = lanes(scratch.volts), lanes(scratch.amperes), scratch.shares
    first, last = ladders.starts[pin], ladders.starts[pin + 1]
    # Inward, the current that the crossing lines would feed into 0 V before each segment; outward, the volts.
    fed = spread(0)
    for k in range(last - first):
        tap = np.uint64(last - 1 - k)
        crossing = shares[tap] * siemens[ladders.synapse[tap]] * volts[ladders.facing[tap]]
        amperes[k] = fed = shares[tap] * fed + crossing
    level, moved = drive, spread(0)
    for k in range(last - first):
        tap = np.uint64(first + k)
        level = shares[tap] * level + ladders.ohms[tap] * amperes[np.uint64(last - first - 1 - k)]
        moved = greater(moved, abs(level - volts[tap]))
        volts[tap] = level
    return fed - scratch.loads[pin] * drive, moved
