"""The compiled loop for small networks without poles: several chips packed into one wide one.

A stage of 16 neurons is one short chain of dependent operations, and mostly bookkeeping. Packed chips share
the bookkeeping and fill each other's waits. They pass through the stages together, each with its own step.
"""

from typing import NamedTuple

from hopfield_vlsi.batch import neurons
from hopfield_vlsi.batch.job import IDLE, NODE_ROWS, POINT, STATE, STATE_ROWS, Job, Rules, Slot
from hopfield_vlsi.batch.kernel import Chip, Parts, laps, make
from hopfield_vlsi.batch.laws import TABLE_ROWS
from hopfield_vlsi.batch.simd import Lanes, inlined, kernel, lanes, njit, spread, zeros
from hopfield_vlsi.batch.stepper import between_steps, follow_schedules, weighed
from hopfield_vlsi.batch.synapses import dot
from hopfield_vlsi.core.arrays import Array

PACKED_NEURONS = 128


class Pack(NamedTuple):
    """The arrays of several chips and runs, joined along the neurons, and each one's step in seconds."""

    state: Array
    nodes: Array
    neurons: Array
    laws: Array
    steps: Array
    signals: Array
    currents: Array
    matrix: Array


def pack_of(chip: Chip, count: int) -> Pack:
    width = count * chip.neurons.shape[1]
    tables = (zeros(rows, width) for rows in (STATE_ROWS, NODE_ROWS, len(chip.neurons), TABLE_ROWS))
    lines = (zeros(length) for length in (width, 3 * width, 2 * width, count * len(chip.matrix)))
    return Pack(*tables, *lines)


@kernel
def turn_packed(pack: Pack, parts: Parts, chip: Chip, rules: Rules, job: Job, slots: Slot) -> bool:
    """Work until a break is due. Return whether work is left."""
    state, steps, tableau = lanes(pack.state), lanes(pack.steps), rules.tableau
    whole = Slot(slots.clock[0], state, lanes(pack.nodes), slots.history, slots.times)
    scheduled = rules.calm > 0 or job.noise.shape[1] > 0
    for _ in range(1 + laps(chip) // len(tableau.nodes)):
        if not _next_steps(pack, parts, chip, rules, job, slots):
            return False
        for point in range(1, len(tableau.nodes)):
            for i in range(len(steps)):
                state[POINT, i] = state[STATE, i] + steps[i] * weighed(
                    tableau.weights[0, point], point, state, i
                )
            whole.clock.stage = point if point < len(tableau.nodes) - 1 else 0
            for row in range(len(slots.clock) if scheduled else 0):
                if slots.clock[row].run != IDLE:
                    follow_schedules(rules, job, _slot(pack, slots, row), point)
            _rates(pack, parts, whole, len(slots.clock))
    return True


@inlined
def _next_steps(pack: Pack, parts: Parts, chip: Chip, rules: Rules, job: Job, slots: Slot) -> bool:
    """Give each run its next step; a fresh one's has no length. Return whether there is any run."""
    busy = False
    for row in range(len(slots.clock)):
        slot = _slot(pack, slots, row)
        if not between_steps(rules, job, slot):
            continue
        busy, count = True, slot.nodes.shape[1]
        if slot.clock.fresh:
            make(parts, chip, job.chips[slot.clock.run])
            follow_schedules(rules, job, slot, 0)
            neurons.start(parts.stages, lanes(chip.neurons), lanes(rules.laws), slot)
            _place(lanes(pack.matrix), lanes(chip.matrix), row)
            for k in range(len(pack.neurons)):
                _place(lanes(pack.neurons[k]), lanes(chip.neurons[k]), row)
            for k in range(TABLE_ROWS):
                _place(lanes(pack.laws[k]), lanes(rules.laws[k]), row)
        for i in range(count):
            lanes(pack.steps)[row * count + i] = spread(slot.clock.end - slot.clock.t)
    return busy


@inlined
def _rates(pack: Pack, parts: Parts, whole: Slot, rows: int) -> None:
    own, cells, currents = lanes(pack.neurons), lanes(pack.matrix), lanes(pack.currents)
    inputs, count, width = parts.synapses.inputs, own.shape[1] // rows, len(pack.steps) // rows
    neurons.amplify(parts.stages, own, lanes(pack.laws), whole, lanes(pack.signals))
    for row in range(rows):
        for i in range(row * count, (row + 1) * count):
            currents[i] = dot(cells[i * inputs :], pack.signals[row * width :], inputs)
    neurons.charge(parts.stages, own, whole, lanes(pack.signals), currents)


@inlined
def _place(wide: Lanes, own: Lanes, row: int) -> None:
    for i in range(len(own)):
        wide[row * len(own) + i] = own[i]


@njit(inline="always")
def _slot(pack: Pack, slots: Slot, row: int) -> Slot:
    history = lanes(slots.history[row])
    own = slice(row * history.shape[2], (row + 1) * history.shape[2])
    return Slot(
        slots.clock[row], lanes(pack.state)[:, own], lanes(pack.nodes)[:, own], history, slots.times[row]
    )
