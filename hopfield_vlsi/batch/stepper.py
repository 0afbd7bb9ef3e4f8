"""Error-controlled steps for each run, by reverse communication: the stepper never calls the equations.

A system's kernel calls `advance`. Whenever that returns true, it wants the rate at ``z = state[POINT]``:

- under the gain control ``clock.control`` and with ``nodes[BIAS]`` added to the bias;
- written to ``state[RATES + clock.stage]``. A fast plane's rate k must satisfy ``k = F(z + clock.lag k)``,
  which for a pole ``F(y) = w (target - y)`` is ``w (target - z) / (1 + w lag)``;
- at stage 0, where the lag is zero, with ``nodes[U]`` and ``nodes[V]`` filled in as well.

If ``clock.fresh`` is set, run ``clock.run`` of the job has just begun, and the first plane of z is its start.
The system fills the other planes, and ``nodes[OFFSET]`` with its amplifiers' input offsets. It may correct
``nodes[TAU]``, the nominal time constants, to the chip's.
"""

import numpy as np

from hopfield_vlsi.batch.job import (
    BIAS,
    CONTROL,
    FIRST_RATE,
    GAVE_UP,
    IDLE,
    POINT,
    RATES,
    STATE,
    TAU,
    Job,
    Rules,
    Slot,
    V,
)
from hopfield_vlsi.batch.simd import Lanes, greater, inlined, lanes, largest, spread, total
from hopfield_vlsi.batch.tableau import MOST_STAGES, ORDER
from hopfield_vlsi.batch.watch import finish, watch
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.trajectory import Status

MAX_STEPS = 2_000_000
_DIVERGED = 1e20
_SAFETY, _LEAST_GROWTH, _MOST_GROWTH = 0.85, 0.2, 5.0


@inlined
def advance(rules: Rules, job: Job, slot: Slot) -> bool:
    """Take the rate last asked for and ask for the next. Return false once the job has no run left."""
    clock, tableau = slot.clock, rules.tableau
    if clock.stage == 0 and not between_steps(rules, job, slot):
        return False
    point = 0 if clock.fresh else clock.stage + 1
    if point:
        _combine(rules, slot, point)
    # The result of one step is stage 0 of the next.
    clock.stage = point if point < len(tableau.nodes) - 1 else 0
    clock.lag = tableau.diagonal * (clock.end - clock.t) if clock.stage else 0.0
    if clock.fresh or clock.t < rules.calm or job.noise.shape[1]:
        follow_schedules(rules, job, slot, point)
    return True


@inlined
def between_steps(rules: Rules, job: Job, slot: Slot) -> bool:
    """Judge a step, then plan the next or begin another run. Return false if there is none."""
    clock = slot.clock
    if clock.run != IDLE and (clock.fresh or _accept(rules, slot)):
        _arrive(rules, job, slot)
    clock.fresh = clock.run == IDLE
    if not clock.fresh:
        _choose_end(rules, job, slot)
    elif job.taken[0] < len(job.chips):
        _begin(rules, job, slot)
    return clock.run != IDLE


@inlined
def _begin(rules: Rules, job: Job, slot: Slot) -> None:
    clock = slot.clock
    clock.run = job.taken[0]
    job.taken[0] += 1
    clock.t = clock.end = clock.size = 0.0
    clock.segment = clock.steps = clock.kept = clock.refused = 0
    clock.stride, clock.wish = 1, rules.first_step
    start, taus = lanes(job.starts[clock.run]), lanes(rules.time_constants)
    for i in range(len(start)):
        slot.state[STATE, i] = slot.state[POINT, i] = start[i]
        slot.state[FIRST_RATE, i], slot.nodes[TAU, i] = spread(0), taus[i]


@inlined
def _arrive(rules: Rules, job: Job, slot: Slot) -> None:
    """Make the point the state, and end the run if it is over."""
    clock = slot.clock
    clock.t = clock.end
    for i in range(slot.state.shape[1]):
        slot.state[STATE, i], slot.state[FIRST_RATE, i] = slot.state[POINT, i], slot.state[RATES, i]
    while rules.breakpoints[clock.segment + 1] <= clock.t:
        clock.segment += 1
    if clock.size > _DIVERGED:
        finish(job, slot, Status.FAILED.value, clock.t)
    elif clock.steps > MAX_STEPS + 4 * (clock.segment + job.noise.shape[1]) or np.isnan(clock.size):
        finish(job, slot, GAVE_UP, clock.t)
    else:
        watch(rules, job, slot)


@inlined
def _choose_end(rules: Rules, job: Job, slot: Slot) -> None:
    """Land on the next breakpoint, noise sample or edge of the settling window, leaving no sliver."""
    clock = slot.clock
    mark = min(
        rules.breakpoints[clock.segment + 1], clock.opening if clock.t < clock.opening else clock.check
    )
    sample = int(clock.t / rules.noise_interval + 1e-6) + 1
    if sample < job.noise.shape[1]:
        mark = min(mark, sample * rules.noise_interval)
    step, left = min(clock.wish, rules.longest_step), mark - clock.t
    clock.end = mark if left < 1.05 * step else clock.t + min(step, left / 2)


@inlined
def _combine(rules: Rules, slot: Slot, point: int) -> None:
    state, step = slot.state, slot.clock.end - slot.clock.t
    slow = rules.slow * slot.nodes.shape[1]
    explicit, implicit = rules.tableau.weights[0, point], rules.tableau.weights[1, point]
    for i in range(slow):
        state[POINT, i] = state[STATE, i] + step * weighed(explicit, point, state, i)
    for i in range(slow, state.shape[1]):
        state[POINT, i] = state[STATE, i] + step * weighed(implicit, point, state, i)


@inlined
def weighed(weights: Array, count: int, state: Lanes, i: int) -> Lanes:
    """Return the weighted sum of a step's first `count` rates."""
    rate = weights[0] * state[FIRST_RATE, i]
    for k in range(1, MOST_STAGES):  # a fixed length, so that it is unrolled
        if k < count:
            rate += weights[k] * state[RATES + k, i]
    return rate


@inlined
def _accept(rules: Rules, slot: Slot) -> bool:
    """Judge the step whose result is the point, and size the next."""
    clock, state, scales = slot.clock, slot.state, lanes(rules.scales)
    step, weights = clock.end - clock.t, rules.tableau.error
    sizes = spread(1e-20)
    for i in range(len(scales)):
        sizes = greater(sizes, abs(state[POINT, i]) / scales[i])
    for i in range(slot.nodes.shape[1]):
        sizes = greater(sizes, abs(slot.nodes[V, i]) / rules.swing)
    # A run that is still far below its scales is held to its own size, since a race is decided there.
    size = largest(sizes)
    powers = spread(0)
    for i in range(len(scales)):
        rate = weighed(weights, len(weights) - 1, state, i) + weights[-1] * state[RATES, i]
        share = step / rules.rtol * rate / (abs(state[POINT, i]) + min(size, 1.0) * scales[i])
        powers += (share * share) * (share * share)
    # The 4-norm lets no neuron hide among many, as a mean would, and passes a NaN on, as a maximum would not.
    error = total(powers)
    growth = _SAFETY * error ** np.float32(-1 / (4 * ORDER))
    if not error <= 1:
        clock.refused = True
        clock.wish = step * (growth if growth > _LEAST_GROWTH else _LEAST_GROWTH)
        if clock.t + clock.wish > clock.t + 1e-20 * rules.first_step:
            return False
        size = np.nan  # no step is short enough
    if clock.refused:  # whatever cut the last attempt short, such as a kink, may be just ahead
        growth, clock.refused = min(growth, 1.0), False
    clock.wish = step * growth if growth < _MOST_GROWTH else max(step * _MOST_GROWTH, clock.wish)
    clock.size = size
    return True


@inlined
def follow_schedules(rules: Rules, job: Job, slot: Slot, point: int) -> None:
    """Set the gain control and the added bias for a point of the step."""
    clock, bias, k = slot.clock, lanes(rules.bias), slot.clock.segment
    now = clock.t + rules.tableau.nodes[point] * (clock.end - clock.t)
    along = (now - rules.breakpoints[k]) / (rules.breakpoints[k + 1] - rules.breakpoints[k])
    clock.control = rules.control[k] + along * (rules.control[k + 1] - rules.control[k])
    for i in range(bias.shape[1]):
        slot.nodes[CONTROL, i] = spread(clock.control)
        slot.nodes[BIAS, i] = bias[k, i] + along * (bias[k + 1, i] - bias[k, i])
    noise = lanes(job.noise[clock.run])
    if len(noise) > 1:
        position = min(now / rules.noise_interval, len(noise) - 1.0)
        k = min(int(position), len(noise) - 2)
        for i in range(bias.shape[1]):
            slot.nodes[BIAS, i] += noise[k, i] + (position - k) * (noise[k + 1, i] - noise[k, i])
