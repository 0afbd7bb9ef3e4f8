"""A crossbar with wire and output resistance, reduced to the admittances between its pins.

Each row and column is a resistor ladder, which two passes solve exactly given the voltages on the lines that
cross it. Lines are solved in turn until nothing changes, for sixteen driven pins at a time.
"""

from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch.lanes import LANES, Lanes, greater, inlined, kernel, lanes, largest, spread, zeros
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit

_CONVERGED = 1e-7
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
    facing = np.roll(np.argsort(order), count)[order]
    starts = np.searchsorted(line, np.arange(3 * width + 1))
    return Ladders(starts, ohms.astype(np.float32), order % max(count, 1), facing)


class Scratch(NamedTuple):
    """For each tap: the share of a voltage that reaches it, its volts, and the amperes fed in from beyond."""

    shares: Array
    volts: Array
    amperes: Array


def scratch_for(ladders: Ladders) -> Scratch:
    taps = len(ladders.ohms)
    return Scratch(zeros(taps), zeros(taps * LANES), zeros(taps * LANES))


@kernel
def reduce(ladders: Ladders, siemens: Array, scratch: Scratch, matrix: Array) -> None:
    """Fill the panels of `matrix` with the current into each summing node, then into each amplifier.

    By reciprocity, those are the currents into all the pins when that one pin alone is driven.
    """
    pins = len(ladders.starts) - 1
    panels, volts = lanes(matrix), lanes(scratch.volts)
    for panel in range(len(panels) // pins):
        driven = (panel * LANES + 2 * pins // 3) % pins
        for tap in range(len(volts)):
            volts[tap] = spread(0)
        change = np.inf
        while change > _CONVERGED:
            changes = spread(0)
            for pin in range(pins):
                drive = lanes(_UNIT[pin - driven])[0] if 0 <= pin - driven < LANES else spread(0)
                panels[panel * pins + pin], moved = _solve_line(ladders, siemens, scratch, pin, drive)
                changes = greater(changes, moved)
            change = largest(changes)


@inlined
def _solve_line(
    ladders: Ladders, siemens: Array, scratch: Scratch, pin: int, drive: Lanes
) -> tuple[Lanes, Lanes]:
    """Return the current into a line's pin, and how far its taps moved."""
    volts, amperes, ohms = lanes(scratch.volts), lanes(scratch.amperes), ladders.ohms
    first, last = ladders.starts[pin], ladders.starts[pin + 1]
    # Inward from the open end, the Norton equivalent of all that lies beyond.
    load, fed = np.float32(0), spread(0)
    for tap in range(last - 1, first - 1, -1):
        synapse = siemens[ladders.synapse[tap]]
        load += synapse
        amperes[tap] = fed = fed + synapse * volts[ladders.facing[tap]]
        scratch.shares[tap] = share = np.float32(1) / (np.float32(1) + ohms[tap] * load)
        load, fed = share * load, share * fed
    level, moved = drive, spread(0)
    for tap in range(first, last):
        level = scratch.shares[tap] * (level + ohms[tap] * amperes[tap])
        moved = greater(moved, abs(level - volts[tap]))
        volts[tap] = level
    return fed - load * drive, moved
