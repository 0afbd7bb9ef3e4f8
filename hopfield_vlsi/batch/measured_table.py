"""A measured neuron for compiled code: its spline resampled so finely that straight lines will do."""

from typing import NamedTuple

import numpy as np
import scipy

from hopfield_vlsi.batch.lanes import inlined
from hopfield_vlsi.devices.model import OVERHANG, NeuronModel
from hopfield_vlsi.model.arrays import Array

SIEMENS, COULOMBS = 1, 2
_FINER = 4
_NEWTON_STEPS = 30
_LAST_STEP = 1e-3  # of the swing; what is left after it is of second order


class Table(NamedTuple):
    """`outputs` has shape (E, E, K, 2), for evenly spaced ties and the `inputs`.

    `drawn` holds the input's amperes and farads, shape (K, 2). The rest is as in `NeuronModel`.
    """

    inputs: Array
    outputs: Array
    drawn: Array
    switch: Array
    delays: tuple[float, float]
    lowest_tie: float
    ties_per_volt: float
    load: float
    swing: float


def table_of(model: NeuronModel) -> Table:
    outputs, (inputs, ties) = model.outputs, map(_finer, (model.inputs, model.ties))
    for axis, grid in enumerate((model.inputs, model.ties, model.ties)):
        outputs = scipy.interpolate.make_interp_spline(grid, outputs, axis=axis)(_finer(grid))
    drawn = [np.interp(inputs, model.inputs, each) for each in (model.input_current, model.input_capacitance)]
    return Table(
        inputs,
        np.ascontiguousarray(np.moveaxis(outputs, 0, 2), np.float32),
        np.column_stack(drawn),
        model.switch,
        tuple(model.delays.tolist()),
        ties[0],
        1 / (ties[1] - ties[0]),
        model.load,
        model.swing,
    )


def _finer(grid: Array) -> Array:
    return np.interp(np.arange((len(grid) - 1) * _FINER + 1) / _FINER, np.arange(len(grid)), grid)


@inlined
def locate(table: Table, x: float, cell: int) -> tuple[int, float]:
    """Return the cell that holds the input x, and how far along it x is. `cell` is where it last was."""
    inputs = table.inputs
    if not inputs[cell] <= x < inputs[cell + 1]:
        cell, span = 0, len(inputs) - 1
        while span > 1:
            cell += span // 2 * (inputs[cell + span // 2] <= x)
            span -= span // 2
    return cell, _within((x - inputs[cell]) / (inputs[cell + 1] - inputs[cell]), 0.0, 1.0)


@inlined
def covers(table: Table, x: float) -> bool:
    return abs(x - _within(x, table.inputs[0], table.inputs[-1])) <= OVERHANG * table.swing


@inlined
def input_of(table: Table, cell: int, along: float) -> tuple[float, float]:
    here, there = table.drawn[cell], table.drawn[cell + 1]
    return _between(here[0], there[0], along), _between(here[1], there[1], along)


@inlined
def switch(table: Table, volts: float, row: int) -> float:
    levels = table.switch[0]
    k, along, _ = _place((volts - levels[0]) / (levels[1] - levels[0]), len(levels))
    return _between(table.switch[row, k], table.switch[row, k + 1], along)


@inlined
def follow(
    table: Table,
    cell: int,
    along: float,
    loads: Array,
    fed: Array,
    z: tuple[float, float],
    lag: float,
    v: Array,
) -> tuple[float, float, bool]:
    """Solve ``v = z + lag dv/dt`` for both outputs by Newton's method, from the guess that `v` holds.

    They deliver the currents ``loads v - fed``. Return their rates, and whether the table covers their ties.
    """
    (delay, other_delay), limit = table.delays, table.swing / 2
    share, other_share = 1 - table.load * loads[0], 1 - table.load * loads[1]
    if not lag:
        v[0], v[1] = z
    for _ in range(_NEWTON_STEPS):
        first = _tie(table, share * v[0] + table.load * fed[0])
        second = _tie(table, other_share * v[1] + table.load * fed[1])
        covered = max(first[2], second[2]) <= OVERHANG * table.swing * table.ties_per_volt
        target, a, b = _plane(table, first, second, cell, along, 0)
        other_target, c, d = _plane(table, first, second, cell, along, 1)
        if not lag:
            return (target - v[0]) / delay, (other_target - v[1]) / other_delay, covered
        gap = lag * (target - v[0]) - delay * (v[0] - z[0])
        other_gap = lag * (other_target - v[1]) - other_delay * (v[1] - z[1])
        a, b = delay + lag * (1 - a * share), -lag * b * other_share
        c, d = -lag * c * share, other_delay + lag * (1 - d * other_share)
        inverse = 1 / (a * d - b * c)
        step, other_step = (d * gap - b * other_gap) * inverse, (a * other_gap - c * gap) * inverse
        v[0] += _within(step, -limit, limit)
        v[1] += _within(other_step, -limit, limit)
        if max(abs(step), abs(other_step)) < _LAST_STEP * table.swing:
            break
    return (v[0] - z[0]) / lag, (v[1] - z[1]) / lag, covered


@inlined
def _plane(
    table: Table, first: tuple, second: tuple, cell: int, along: float, output: int
) -> tuple[float, float, float]:
    """Return an output's target, and its slopes along both ties."""
    (j, p, _), (k, q, _), grid = first, second, table.outputs
    near = _between(grid[j, k, cell, output], grid[j, k, cell + 1, output], along)
    beside = _between(grid[j, k + 1, cell, output], grid[j, k + 1, cell + 1, output], along)
    ahead = _between(grid[j + 1, k, cell, output], grid[j + 1, k, cell + 1, output], along)
    far = _between(grid[j + 1, k + 1, cell, output], grid[j + 1, k + 1, cell + 1, output], along)
    low, high = _between(near, beside, q), _between(ahead, far, q)
    across = _between(beside - near, far - ahead, p)
    return _between(low, high, p), (high - low) * table.ties_per_volt, across * table.ties_per_volt


@inlined
def _tie(table: Table, volts: float) -> tuple[int, float, float]:
    return _place((volts - table.lowest_tie) * table.ties_per_volt, len(table.outputs))


@inlined
def _place(position: float, count: int) -> tuple[int, float, float]:
    """Return the cell of an even grid, how far along it the position is, and how far outside the grid."""
    inside = _within(position, 0.0, count - 1.0)
    cell = min(int(inside), count - 2)
    return cell, inside - cell, abs(position - inside)


@inlined
def _within(value: float, low: float, high: float) -> float:
    """A NaN becomes `low`, so that it never becomes an index."""
    return (value if value < high else high) if value > low else low


@inlined
def _between(low: float, high: float, along: float) -> float:
    return low + along * (high - low)
