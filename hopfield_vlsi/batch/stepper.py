"""Error-controlled steps for each run, by reverse communication: the stepper never calls the equations.

A system's kernel calls `advance`. Whenever that returns true, it wants the rate at ``z = state[POINT]``:

- under the gain control ``clock.control`` and with ``nodes[BIAS]`` added to the bias;
- written to ``state[RATES + clock.stage]``. A fast plane's rate k must satisfy ``k = F(z + clock.lag k)``,
  which for a pole ``F(y) = w (target - y)`` is ``w (target - z) / (1 + w lag)``;
- at stage 0, where the lag is zero, with ``nodes[U]`` and ``nodes[V]`` filled in as well.

If ``clock.fresh`` is set, run ``clock.run`` of the job has just begun, and the first plane of z is its start.
The system fills the other planes, and ``nodes[OFFSET]`` with its amplifiers' input offsets.
"""

import numpy as np

from hopfield_vlsi.batch.job import BIAS, GAVE_UP, IDLE, POINT, RATES, STATE, Desk, Job, Rules, V
from hopfield_vlsi.batch.lanes import greater, inlined, lanes, largest, spread, total
from hopfield_vlsi.batch.tableau import DIAGONAL, ERROR, NODES, ORDER, STAGES, WEIGHTS
from hopfield_vlsi.batch.watch import finish, plan_check, watch
from hopfield_vlsi.model.trajectory import Status

MAX_STEPS = 2_000_000
_DIVERGED = 1e20
_SAFETY, _LEAST_GROWTH, _MOST_GROWTH = 0.85, 0.2, 5.0


@inlined
def advance(rules: Rules, job: Job, desk: Desk) -> bool:
    """Take the rate last asked for and ask for the next. Return false once the job has no run left."""
    clock = desk.clock
    clock.fresh = False
    if clock.run != IDLE and clock.stage == 0:
        _arrive(rules, job, desk)
    if clock.run == IDLE:
        if job.taken[0] == len(job.chips):
            return False
        _begin(rules, job, desk)
    elif clock.stage == STAGES - 1 and _accept(rules, desk):
        clock.t, clock.stage = clock.end, 0
    else:
        if clock.stage in (0, STAGES - 1):
            clock.stage = 0
            _choose_end(rules, job, desk)
        clock.stage += 1
        _combine(rules, desk, clock.stage)
    clock.lag = DIAGONAL * (clock.end - clock.t)
    if clock.stage == 0 or clock.t < rules.calm or job.noise.shape[1]:
        _follow_schedules(rules, job, desk)
    return True


@inlined
def _begin(rules: Rules, job: Job, desk: Desk) -> None:
    clock = desk.clock
    clock.run = job.taken[0]
    job.taken[0] += 1
    clock.t = clock.end = clock.size = 0.0
    clock.stage = clock.knot = clock.steps = clock.kept = clock.refused = 0
    clock.fresh, clock.stride, clock.wish = True, 1, rules.first_step
    start = lanes(job.starts[clock.run])
    for i in range(len(start)):
        desk.state[POINT, i] = start[i]
    plan_check(rules, job, desk)


@inlined
def _arrive(rules: Rules, job: Job, desk: Desk) -> None:
    """Make the point the state, and end the run if it is over."""
    clock = desk.clock
    for i in range(desk.state.shape[1]):
        desk.state[STATE, i] = desk.state[POINT, i]
    while rules.knots[clock.knot + 1] <= clock.t:
        clock.knot += 1
    if clock.size > _DIVERGED:
        finish(job, desk, Status.FAILED.value, clock.t)
    elif clock.steps > MAX_STEPS + 4 * (clock.knot + job.noise.shape[1]) or np.isnan(clock.size):
        finish(job, desk, GAVE_UP, clock.t)
    else:
        watch(rules, job, desk)


@inlined
def _choose_end(rules: Rules, job: Job, desk: Desk) -> None:
    """Land on the next knot, noise sample or edge of the settling window, leaving no sliver before it."""
    clock = desk.clock
    mark = min(rules.knots[clock.knot + 1], clock.opening if clock.t < clock.opening else clock.check)
    sample = int(clock.t / rules.noise_interval + 1e-6) + 1
    if sample < job.noise.shape[1]:
        mark = min(mark, sample * rules.noise_interval)
    step, left = min(clock.wish, rules.longest_step), mark - clock.t
    clock.end = mark if left < 1.05 * step else clock.t + min(step, left / 2)


@inlined
def _combine(rules: Rules, desk: Desk, stage: int) -> None:
    state, step = desk.state, desk.clock.end - desk.clock.t
    slow = rules.slow * desk.nodes.shape[1]
    for i in range(state.shape[1]):
        weights = WEIGHTS[int(i >= slow), stage]
        rate = weights[0] * state[RATES, i]
        for k in range(1, stage):
            rate += weights[k] * state[RATES + k, i]
        state[POINT, i] = state[STATE, i] + step * rate


@inlined
def _accept(rules: Rules, desk: Desk) -> bool:
    """Judge the step and size the next. If it passes, leave its result as the point."""
    clock, state, scales = desk.clock, desk.state, lanes(rules.scales)
    step = clock.end - clock.t
    _combine(rules, desk, STAGES)
    sizes = spread(1e-20)
    for i in range(len(scales)):
        sizes = greater(sizes, abs(state[POINT, i]) / scales[i])
    for i in range(desk.nodes.shape[1]):
        sizes = greater(sizes, abs(desk.nodes[V, i]) / rules.swing)
    # A run that is still far below its scales is held to its own size, since a race is decided there.
    size = largest(sizes)
    powers = spread(0)
    for i in range(len(scales)):
        rate = spread(0)
        for k in range(STAGES):
            rate += ERROR[k] * state[RATES + k, i]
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
def _follow_schedules(rules: Rules, job: Job, desk: Desk) -> None:
    clock, bias, k = desk.clock, lanes(rules.bias), desk.clock.knot
    now = clock.t + NODES[clock.stage] * (clock.end - clock.t)
    along = (now - rules.knots[k]) / (rules.knots[k + 1] - rules.knots[k])
    clock.control = rules.control[k] + along * (rules.control[k + 1] - rules.control[k])
    for i in range(bias.shape[1]):
        desk.nodes[BIAS, i] = bias[k, i] + along * (bias[k + 1, i] - bias[k, i])
    noise = lanes(job.noise[clock.run])
    if len(noise) > 1:
        position = min(now / rules.noise_interval, len(noise) - 1.0)
        k = min(int(position), len(noise) - 2)
        for i in range(bias.shape[1]):
            desk.nodes[BIAS, i] += noise[k, i] + (position - k) * (noise[k + 1, i] - noise[k, i])
