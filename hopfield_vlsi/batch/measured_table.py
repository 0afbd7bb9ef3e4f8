"""A measured neuron for compiled code: its spline resampled so finely that straight lines will do."""

from typing import NamedTuple

import numpy as np
lazy from scipy.interpolate import make_interp_spline

from hopfield_vlsi.batch.simd import LANES, Lanes, clip, greater, inlined, lanes, largest
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.devices.neuron_model import NeuronModel

SIEMENS, COULOMBS = 1, 2
_INPUTS, _TIES = 512, 25
_NEWTON_STEPS = 30
_LAST_STEP = 1e-3  # of the swing; what is left after it is of second order
# The rows of the work space: three positions, then four values for the input and for each edge of a cell.
_X, _TIE, _OTHER_TIE, _DRAWN, _EDGES, WORK_ROWS = 0, 1, 2, 3, 7, 23


class Table(NamedTuple):
    """`outputs` has shape (E, E, K, 2), and `drawn` the input's amperes and farads, (K, 2); both are flat.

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

    load: Lanes
    fed: Lanes
    z: Lanes
    guess: Lanes


def table_of(model: NeuronModel) -> Table:
    width, ends = model.swing / model.gain, model.inputs[[0, -1]] - model.threshold
    low, high = ends / (np.abs(ends) + width)
    warped, ties = np.linspace(low, high, _INPUTS), np.linspace(model.ties[0], model.ties[-1], _TIES)
    inputs, outputs = model.threshold + width * warped / (1 - np.abs(warped)), model.outputs
    for axis, (grid, finer) in enumerate([(model.inputs, inputs), (model.ties, ties), (model.ties, ties)]):
        outputs = make_interp_spline(grid, outputs, axis=axis)(finer)
    drawn = [np.interp(inputs, model.inputs, each) for each in (model.input_current, model.input_capacitance)]
    return Table(
        outputs=np.moveaxis(outputs, 0, 2).astype(np.float32).reshape(-1),
        drawn=np.column_stack(drawn).astype(np.float32).reshape(-1),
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
def follow(
    table: Table, work: Array, x: Lanes, first: Output, second: Output, present: Lanes, lag: float
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """Solve ``v = z + lag dv/dt`` for both outputs of a vector of neurons, by Newton's method.

    Return the outputs, their rates, and how many volts their ties lie beyond the table. `present` is 0 in the
    padding. `work` has WORK_ROWS vectors, and keeps what `input_of` needs.
    """
    (delay, other_delay), limit, rows = table.delays, table.swing / 2, lanes(work)
    share, other_share = 1 - table.load * first.load, 1 - table.load * second.load
    v, w = (first.guess, second.guess) if lag else (first.z, second.z)
    away = x - table.threshold
    position = (away / (abs(away) + table.width) - table.lowest_input) * table.input_density
    for _ in range(_NEWTON_STEPS):
        tie = (share * v + table.load * first.fed - table.lowest_tie) * table.tie_density
        other_tie = (other_share * w + table.load * second.fed - table.lowest_tie) * table.tie_density
        rows[_X, 0] = clip(position, 0, _INPUTS - 1)
        rows[_TIE, 0], rows[_OTHER_TIE, 0] = clip(tie, 0, _TIES - 1), clip(other_tie, 0, _TIES - 1)
        beyond = greater(abs(tie - rows[_TIE, 0]), abs(other_tie - rows[_OTHER_TIE, 0])) / table.tie_density
        _gather(table, work)
        (target, a, b), (other_target, c, d) = _plane(table, rows, 0), _plane(table, rows, 1)
        if not lag:
            return v, w, present * (target - v) / delay, present * (other_target - w) / other_delay, beyond
        gap = present * (target - v) - delay / lag * (v - first.z)
        other_gap = present * (other_target - w) - other_delay / lag * (w - second.z)
        a, b = 1 + delay / lag - present * a * share, b * other_share
        c, d = present * c * share, 1 + other_delay / lag - present * d * other_share
        inverse = 1 / (a * d - b * c)
        step, other_step = (d * gap + b * other_gap) * inverse, (a * other_gap + c * gap) * inverse
        v, w = v + clip(step, -limit, limit), w + clip(other_step, -limit, limit)
        if largest(greater(abs(step), abs(other_step))) < _LAST_STEP * table.swing:
            break
    return v, w, (v - first.z) / lag, (w - second.z) / lag, beyond


@inlined
def input_of(work: Array) -> tuple[Lanes, Lanes]:
    """Return the amperes and farads at the inputs that were last followed."""
    return _along_input(lanes(work), _DRAWN), _along_input(lanes(work), _DRAWN + 1)


@inlined
def switch(table: Table, volts: float, row: int) -> float:
    levels = table.switch[0]
    position = (volts - levels[0]) / (levels[1] - levels[0])
    position = min(position, len(levels) - 1.0) if position > 0 else 0.0
    k = min(int(position), len(levels) - 2)
    return _between(table.switch[row, k], table.switch[row, k + 1], position - k)


@inlined
def _gather(table: Table, work: Array) -> None:
    """Fetch the corners of each neuron's cell, and turn its positions into shares of that cell."""
    for n in range(LANES):
        i = min(int(work[_X, n]), _INPUTS - 2)
        j, k = min(int(work[_TIE, n]), _TIES - 2), min(int(work[_OTHER_TIE, n]), _TIES - 2)
        work[_X, n] -= i
        work[_TIE, n] -= j
        work[_OTHER_TIE, n] -= k
        for m in range(4):
            # An unsigned index is spared Numba's test for a negative one.
            work[_DRAWN + m, n] = table.drawn[np.uint64(2 * i + m)]
            for edge in range(4):
                first = 2 * (((j + edge // 2) * _TIES + k + edge % 2) * _INPUTS + i)
                work[_EDGES + 4 * edge + m, n] = table.outputs[np.uint64(first + m)]


@inlined
def _plane(table: Table, rows: Lanes, output: int) -> tuple[Lanes, Lanes, Lanes]:
    """Return an output's target, and its slopes along both ties."""
    p, q, first = rows[_TIE, 0], rows[_OTHER_TIE, 0], _EDGES + output
    near, beside = _along_input(rows, first), _along_input(rows, first + 4)
    ahead, far = _along_input(rows, first + 8), _along_input(rows, first + 12)
    low, high = _between(near, beside, q), _between(ahead, far, q)
    across = _between(beside - near, far - ahead, p)
    return _between(low, high, p), (high - low) * table.tie_density, across * table.tie_density


@inlined
def _along_input(rows: Lanes, row: int) -> Lanes:
    return _between(rows[row, 0], rows[row + 2, 0], rows[_X, 0])


@inlined
def _between(low: Lanes, high: Lanes, along: Lanes) -> Lanes:
    return low + along * (high - low)
