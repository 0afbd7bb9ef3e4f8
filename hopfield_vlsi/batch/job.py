"""What compiled code is told about a chunk of runs, and the memory in which it works on them."""

from typing import Any, NamedTuple

import numpy as np

from hopfield_vlsi.batch.simd import lanes, njit, zeros
from hopfield_vlsi.batch.tableau import MOST_STAGES, Tableau
from hopfield_vlsi.core.arrays import Array

GAVE_UP = -1
"""The status of a run that is too stiff for explicit steps, or otherwise beyond the kernel."""
IDLE = -1
STATE, POINT, FIRST_RATE, RATES = range(4)
STATE_ROWS = RATES + MOST_STAGES
U, V, BIAS, CONTROL, OFFSET, TAU, U_BEFORE, V_LEAST, V_MOST, NODE_ROWS = range(10)


class Rules(NamedTuple):
    """What all the runs of a design share. W is the number of neurons, padded, and P that of state planes.

    The first `slow` planes are stepped explicitly. `scales`, shape (P W,), is the size below which a state's
    error counts absolutely. The gain `control`, shape (T,), and the added `bias`, shape (T, W), run straight
    between the `breakpoints`, the last of which is infinite. From the time `calm`, a run is checked for rest
    to within `band`, at least `spacing` time constants apart. `laws` is a law table, and the nominal
    `time_constants` have shape (W,).
    """

    tableau: Tableau
    slow: int
    scales: Array
    rtol: float
    first_step: float
    longest_step: float
    breakpoints: Array
    control: Array
    bias: Array
    noise_interval: float
    laws: Array
    swing: float
    time_constants: Array
    calm: float
    spacing: float
    band: float


class Job(NamedTuple):
    """K runs: their `chips` and `stops`, shape (K,), `starts`, shape (K, W), and `noise`, shape (K, S, W).

    A run whose stop is infinite has none. `taken` counts those begun.
    `outputs`, `status` and `time` receive their Outcomes, `stops` their ends, and `inputs` what their
    amplifiers then hear, offsets included.
    """

    chips: Array
    starts: Array
    stops: Array
    noise: Array
    taken: Array
    inputs: Array
    outputs: Array
    status: Array
    time: Array


class Slot(NamedTuple):
    """One run in progress or, with a leading axis on every array, several.

    `state` holds the STATE at the last step and its FIRST_RATE, the POINT at which a rate is wanted, and the
    stages' RATES, each of shape (P W,). `nodes` holds U, V and so on, each of shape (W,). `history` holds U
    and V at the `times`.
    """

    clock: Any
    state: Any
    nodes: Any
    history: Any
    times: Array


_CLOCK = np.dtype(
    [(name, np.int64) for name in ("run", "fresh", "stage", "segment", "steps", "refused", "kept", "stride")]
    + [
        (name, np.float64)
        for name in ("t", "end", "wish", "opening", "check", "control", "lag", "size", "slowest")
    ]
)


def empty_slots(rows: int, rules: Rules, samples: int) -> Slot:
    clock, width = np.zeros(rows, _CLOCK), len(rules.time_constants)
    clock["run"] = IDLE
    state, nodes = zeros(rows, STATE_ROWS, len(rules.scales)), zeros(rows, NODE_ROWS, width)
    return Slot(clock, state, nodes, zeros(rows, samples, 2, width), np.zeros((rows, samples)))


@njit(inline="always")  # a compiled function cannot return a record inside a tuple
def slot_at(slots: Slot, row: int) -> Slot:
    """Return one run's slot, its arrays viewed as vectors."""
    state, nodes, history = lanes(slots.state[row]), lanes(slots.nodes[row]), lanes(slots.history[row])
    return Slot(slots.clock[row], state, nodes, history, slots.times[row])
