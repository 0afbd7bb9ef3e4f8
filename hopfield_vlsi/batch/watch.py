"""The rule of core/settling.py, applied to a run as it goes."""

import numpy as np

from hopfield_vlsi.batch.job import (
    GAVE_UP,
    IDLE,
    OFFSET,
    TAU,
    U_BEFORE,
    V_LEAST,
    V_MOST,
    Job,
    Rules,
    Slot,
    U,
    V,
)
from hopfield_vlsi.batch.laws import MIDPOINT, output
from hopfield_vlsi.batch.simd import greater, inlined, lanes, largest, lesser, spread
from hopfield_vlsi.core.settling import BAND, LONGEST_MOTION, LOOK_AHEAD, PATIENCE, UNDECIDED
from hopfield_vlsi.core.trajectory import Status

_ROUNDING = 5e-7
_SHORTEST = 1e-4  # of a time constant; in less, single precision sees no motion


@inlined
def _plan_run(rules: Rules, job: Job, slot: Slot) -> None:
    clock, taus = slot.clock, spread(0)
    for i in range(slot.nodes.shape[1]):
        taus = greater(taus, slot.nodes[TAU, i])
    clock.slowest = largest(taus)
    if np.isinf(job.stops[clock.run]):
        job.stops[clock.run] = rules.calm + PATIENCE * clock.slowest
    _plan_check(rules, job, slot)
    if clock.check < _SHORTEST * clock.slowest:
        finish(job, slot, GAVE_UP, 0.0)


@inlined
def _plan_check(rules: Rules, job: Job, slot: Slot) -> None:
    """Set the time of the next check, and the opening of the window that it looks back on."""
    clock, stop = slot.clock, job.stops[slot.clock.run]
    check = max(clock.t, rules.calm) + max(rules.spacing * clock.slowest, 0.3 * (clock.t - rules.calm))
    clock.check = check if check < stop - clock.slowest else stop
    clock.opening = clock.check - min(clock.slowest, clock.check / 4)


@inlined
def watch(rules: Rules, job: Job, slot: Slot) -> None:
    """Note the step just taken, and end the run if it is at rest or at its stop time."""
    clock, nodes = slot.clock, slot.nodes
    _record(slot)
    if clock.fresh:
        _plan_run(rules, job, slot)
    if clock.t < clock.opening:
        return
    for i in range(nodes.shape[1]):
        if clock.t == clock.opening:
            nodes[U_BEFORE, i] = nodes[U, i]
            nodes[V_LEAST, i] = nodes[V_MOST, i] = nodes[V, i]
        nodes[V_LEAST, i] = lesser(nodes[V_LEAST, i], nodes[V, i])
        nodes[V_MOST, i] = greater(nodes[V_MOST, i], nodes[V, i])
    if clock.t < clock.check:
        return
    left = job.stops[clock.run] - clock.t
    moved, drift, overshoot, leaving, scale = _motion(rules, slot, left if rules.band == 0 else 0.0)
    band = rules.band if left > 0 else BAND
    # The band shrinks to the distance travelled, so creeping off a saddle is not taken for rest.
    reach = scale
    if 1e-12 * scale < moved <= band * scale:
        travelled = _travelled(slot)
        if moved > 0.2 * travelled:
            reach = min(scale, travelled)
    undecided = left > 0 and (leaving > 0 or overshoot > UNDECIDED * band * reach)
    if max(moved, drift) <= band * reach and not undecided:
        finish(job, slot, Status.SETTLED.value, _entry_time(slot, BAND * reach))
    elif moved > BAND * scale and _is_endless(rules, slot, left):
        finish(job, slot, GAVE_UP, clock.t)  # the reference integrator says why
    elif left > 0:
        _plan_check(rules, job, slot)
    else:
        finish(job, slot, Status.UNSETTLED.value, clock.t)


@inlined
def _is_endless(rules: Rules, slot: Slot, left: float) -> bool:
    clock = slot.clock
    return clock.t > rules.calm + PATIENCE * clock.slowest and left > LONGEST_MOTION * clock.slowest


@inlined
def finish(job: Job, slot: Slot, status: int, time: float) -> None:
    run = slot.clock.run
    inputs, outputs = lanes(job.inputs[run]), lanes(job.outputs[run])
    for i in range(len(outputs)):
        inputs[i], outputs[i] = slot.nodes[U, i] + slot.nodes[OFFSET, i], slot.nodes[V, i]
    job.status[run], job.time[run], job.stops[run] = status, time, slot.clock.t
    slot.clock.run = IDLE


@inlined
def _record(slot: Slot) -> None:
    """Keep the latest step and every `stride`-th before it; when the history is full, drop every other."""
    clock, history = slot.clock, slot.history
    if clock.steps and (clock.steps - 1) & (clock.stride - 1):
        clock.kept -= 1
    elif clock.kept == len(history):
        clock.kept, clock.stride = clock.kept // 2, clock.stride * 2
        for k in range(clock.kept):
            slot.times[k] = slot.times[2 * k]
            for i in range(history.shape[2]):
                history[k, U, i], history[k, V, i] = history[2 * k, U, i], history[2 * k, V, i]
    slot.times[clock.kept] = clock.t
    for i in range(history.shape[2]):
        history[clock.kept, U, i], history[clock.kept, V, i] = slot.nodes[U, i], slot.nodes[V, i]
    clock.kept += 1
    clock.steps += 1


@inlined
def _motion(rules: Rules, slot: Slot, horizon: float) -> tuple[float, float, float, float, float]:
    """Return how far outputs moved in the window, how far their drift would take them, by how much that
    exceeds a share of their distance from the threshold, a number that is positive if one of those is
    moving away from it, and the full scale.
    """
    clock, nodes, laws = slot.clock, slot.nodes, lanes(rules.laws)
    moved, drift, overshoot, leaving, scale = spread(0), spread(0), spread(0), spread(0), spread(rules.swing)
    for i in range(nodes.shape[1]):
        u, v = nodes[U, i] + nodes[OFFSET, i], nodes[V, i]
        slope = (nodes[U, i] - nodes[U_BEFORE, i]) / (clock.t - clock.opening)
        ahead = output(laws, i, u + greater(LOOK_AHEAD * nodes[TAU, i], horizon) * slope, clock.control)
        rounding = _ROUNDING * (abs(v) + laws[MIDPOINT, i])
        to_come = abs(ahead - output(laws, i, u, clock.control)) - rounding
        moved = greater(moved, greater(nodes[V_MOST, i] - v, v - nodes[V_LEAST, i]) - rounding)
        drift = greater(drift, to_come)
        side = v - laws[MIDPOINT, i]
        excess = to_come - UNDECIDED * abs(side)
        overshoot, leaving = greater(overshoot, excess), greater(leaving, lesser(excess, slope * side))
        scale = greater(scale, abs(v))
    return largest(moved), largest(drift), largest(overshoot), largest(leaving), largest(scale)


@inlined
def _travelled(slot: Slot) -> float:
    farthest = 0.0
    for k in range(slot.clock.kept):
        farthest = max(farthest, _distance(slot, k))
    return farthest


@inlined
def _distance(slot: Slot, sample: int) -> float:
    distance = spread(0)
    for i in range(slot.nodes.shape[1]):
        distance = greater(distance, abs(slot.history[sample, V, i] - slot.nodes[V, i]))
    return largest(distance)


@inlined
def _entry_time(slot: Slot, limit: float) -> float:
    """Return when the outputs last came within `limit` of where they are."""
    inside = 0.0
    for k in range(slot.clock.kept - 2, -1, -1):
        distance = _distance(slot, k)
        if distance > limit:
            # The approach is exponential.
            along = np.log(distance / limit) / np.log(distance / (inside + 1e-3 * limit))
            return slot.times[k] + min(along, 1.0) * (slot.times[k + 1] - slot.times[k])
        inside = distance
    return 0.0
