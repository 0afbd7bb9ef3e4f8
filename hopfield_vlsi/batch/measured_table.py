"""A measured neuron for compiled code: its spline resampled so finely that straight lines will do."""

from typing import NamedTuple

import numpy as np
import scipy

from hopfield_vlsi.batch.lanes import inlined
from hopfield_vlsi.devices.model import OVERHANG, NeuronModel
from hopfield_vlsi.model.arrays import Array

SIEMENS, COULOMBS = 1, 2
_INPUTS, _TIES = 512, 25
_NEWTON_STEPS = 30
_LAST_STEP = 1e-3  # of the swing; what is left after it is of second order

Place = tuple[int, float, float]
"""A cell of an even grid, how far along it a point is, and how many cells outside the grid."""


class Table(NamedTuple):
    """`outputs` has shape (E, E, K, 2), flattened, and `drawn` the input's amperes and farads, shape (K, 2).

    The ties are evenly spaced. So are the inputs in ``d / (|d| + width)``, with d from the `threshold`:
    that crowds them where the neuron is steep, and needs no search. The rest is as in `NeuronModel`.
    """

    outputs: Array
    drawn: Array
    switch: Array
    delays: tuple[float, float]
    input_range: tuple[float, float]
    threshold: float
    width: float
    lowest_input: float
    input_density: float
    lowest_tie: float
    tie_density: float
    load: float
    swing: float


class Output(NamedTuple):
    """One output, which delivers the current ``load v - fed``. It was at `z`; Newton starts at `guess`."""

    load: float
    fed: float
    z: float
    guess: float


def table_of(model: NeuronModel) -> Table:
    width, ends = model.swing / model.gain, model.inputs[[0, -1]] - model.threshold
    low, high = ends / (np.abs(ends) + width)
    warped, ties = np.linspace(low, high, _INPUTS), np.linspace(model.ties[0], model.ties[-1], _TIES)
    inputs, outputs = model.threshold + width * warped / (1 - np.abs(warped)), model.outputs
    for axis, (grid, finer) in enumerate([(model.inputs, inputs), (model.ties, ties), (model.ties, ties)]):
        outputs = scipy.interpolate.make_interp_spline(grid, outputs, axis=axis)(finer)
    drawn = [np.interp(inputs, model.inputs, each) for each in (model.input_current, model.input_capacitance)]
    return Table(
        outputs=np.moveaxis(outputs, 0, 2).astype(np.float32).reshape(-1),
        drawn=np.column_stack(drawn),
        switch=model.switch,
        delays=tuple(model.delays.tolist()),
        input_range=(model.inputs[0], model.inputs[-1]),
        threshold=model.threshold,
        width=width,
        lowest_input=low,
        input_density=1 / (warped[1] - low),
        lowest_tie=ties[0],
        tie_density=1 / (ties[1] - ties[0]),
        load=model.load,
        swing=model.swing,
    )


@inlined
def locate(table: Table, x: float) -> Place:
    d = x - table.threshold
    return _place((d / (abs(d) + table.width) - table.lowest_input) * table.input_density, _INPUTS)


@inlined
def covers(table: Table, x: float) -> bool:
    return abs(x - _within(x, table.input_range[0], table.input_range[1])) <= OVERHANG * table.swing


@inlined
def input_of(table: Table, x: Place) -> tuple[float, float]:
    cell, along, _ = x
    here, there = table.drawn[cell], table.drawn[cell + 1]
    return _between(here[0], there[0], along), _between(here[1], there[1], along)


@inlined
def switch(table: Table, volts: float, row: int) -> float:
    levels = table.switch[0]
    k, along, _ = _place((volts - levels[0]) / (levels[1] - levels[0]), len(levels))
    return _between(table.switch[row, k], table.switch[row, k + 1], along)


@inlined
def follow(
    table: Table, x: Place, first: Output, second: Output, lag: float
) -> tuple[float, float, float, float, bool]:
    """Solve ``v = z + lag dv/dt`` for both outputs by Newton's method.

    Return them, their rates, and whether the table covers their ties.
    """
    (delay, other_delay), limit = table.delays, table.swing / 2
    share, other_share = 1 - table.load * first.load, 1 - table.load * second.load
    v, w = np.float64(first.guess if lag else first.z), np.float64(second.guess if lag else second.z)
    for _ in range(_NEWTON_STEPS):
        tie = _tie(table, share * v + table.load * first.fed)
        other_tie = _tie(table, other_share * w + table.load * second.fed)
        covered = max(tie[2], other_tie[2]) <= OVERHANG * table.swing * table.tie_density
        target, a, b = _plane(table, tie, other_tie, x, 0)
        other_target, c, d = _plane(table, tie, other_tie, x, 1)
        if not lag:
            return v, w, (target - v) / delay, (other_target - w) / other_delay, covered
        gap = lag * (target - v) - delay * (v - first.z)
        other_gap = lag * (other_target - w) - other_delay * (w - second.z)
        a, b = delay + lag * (1 - a * share), -lag * b * other_share
        c, d = -lag * c * share, other_delay + lag * (1 - d * other_share)
        inverse = 1 / (a * d - b * c)
        step, other_step = (d * gap - b * other_gap) * inverse, (a * other_gap - c * gap) * inverse
        v, w = v + _within(step, -limit, limit), w + _within(other_step, -limit, limit)
        if max(abs(step), abs(other_step)) < _LAST_STEP * table.swing:
            break
    return v, w, (v - first.z) * (1 / lag), (w - second.z) * (1 / lag), covered


@inlined
def _plane(table: Table, first: Place, second: Place, x: Place, output: int) -> tuple[float, float, float]:
    """Return an output's target, and its slopes along both ties."""
    (j, p, _), (k, q, _), (cell, along, _) = first, second, x
    corner = ((j * _TIES + k) * _INPUTS + cell) * 2 + output
    near, beside = _edge(table, corner, along), _edge(table, corner + 2 * _INPUTS, along)
    corner += 2 * _INPUTS * _TIES
    ahead, far = _edge(table, corner, along), _edge(table, corner + 2 * _INPUTS, along)
    low, high = _between(near, beside, q), _between(ahead, far, q)
    across = _between(beside - near, far - ahead, p)
    return _between(low, high, p), (high - low) * table.tie_density, across * table.tie_density


@inlined
def _edge(table: Table, corner: int, along: float) -> float:
    # An unsigned index is spared Numba's test for a negative one.
    return _between(table.outputs[np.uint64(corner)], table.outputs[np.uint64(corner + 2)], along)


@inlined
def _tie(table: Table, volts: float) -> Place:
    return _place((volts - table.lowest_tie) * table.tie_density, _TIES)


@inlined
def _place(position: float, count: int) -> Place:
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
