"""Many runs of one system: cut into chunks, spread over threads, with their starts and noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from hopfield_vlsi.batch.job import GAVE_UP, Job, Rules, Slot, U, V, empty_slots
from hopfield_vlsi.batch.laws import law_table
from hopfield_vlsi.batch.simd import padded, width_of, zeros
from hopfield_vlsi.batch.tableau import ADDITIVE, EXPLICIT
from hopfield_vlsi.core.arrays import Array, whole
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.machine import cores
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.saddles import Loop
from hopfield_vlsi.core.settling import BAND, FINAL_BAND, PATIENCE, STOP_MARGIN, swing_of
from hopfield_vlsi.core.trajectory import Outcomes, Status, Trajectory
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.workers import Workers, stop_if_abandoned

RTOL = 4e-5
WAVEFORM_RTOL = 1e-6
_SPACING = 5.0  # time constants between checks for rest
_SAMPLES = 64  # of each run's history, from which its settling time is read
_WAVEFORM_VALUES = 2_000_000
_CHUNK_VALUES = 2**17
_NOISE_VALUES = 2**23

Turn = Callable[[Rules, Job, Slot], bool]
"""Works on a job for a moment, and returns whether any of it is left."""


@dataclass(frozen=True, eq=False)
class System:
    """Equations for the stepper.

    `model` gives the laws and time constants by which settling is judged. `scales`, shape (planes, N), is
    each state's typical size; the first `slow` planes are stepped explicitly. The others soon forget an
    error, and are allowed `slack` times as much. ``worker(k)`` gives a `Turn` with memory of its own, which
    works on k runs side by side; k is at most `rows`.
    """

    model: Network | Circuit
    scales: Array
    worker: Callable[[int], Turn]
    rows: int = 1
    slow: int = 1
    slack: float = 30.0

    @cached_property
    def loop(self) -> Loop:
        return Loop.of(self.model)


@dataclass(frozen=True, eq=False)
class Runs:
    """The runs numbered `numbers`: those chips if `by_chip`, else those trials on chip 0.

    `transient` is in the units of the system. `starts` gives the starts of a range of runs in those units.
    """

    transient: Transient
    starts: Callable[[range], Array]
    seed: int
    numbers: range
    by_chip: bool
    mismatched: bool = False
    """Whether no two neurons of a chip can be alike, and only the runs' ends are wanted."""


def ends(system: System, runs: Runs, threads: int | None = None) -> Outcomes:
    """Return the ends of the runs, with the status GAVE_UP for those that are too stiff."""
    count, size = len(runs.numbers), system.model.size
    threads = whole("threads", threads, least=1) if threads is not None else cores()
    outcomes = Outcomes(np.empty((count, size)), np.empty(count, np.int8), np.empty(count))
    rules = _rules(system, runs.transient, RTOL)
    length = _chunk_length(system, rules, runs, threads)

    def work(first: int) -> None:
        chunk = slice(first, first + length)
        job, _ = _run(system, rules, replace(runs, numbers=runs.numbers[chunk]), _SAMPLES)
        outcomes.outputs[chunk] = job.outputs[:, :size]
        outcomes.status[chunk], outcomes.time[chunk] = job.status, job.time

    firsts = range(0, count, length)
    with Workers(threads=threads) as pool:
        list((pool.map if threads > 1 and len(firsts) > 1 else map)(work, firsts))
    return outcomes


def waveforms(system: System, runs: Runs, rtol: float) -> Trajectory | None:
    """Return the waveforms of a single run, or None if it diverges or is too stiff."""
    size, stop = system.model.size, runs.transient.stop
    rules = _rules(system, runs.transient, rtol)
    step = max(float(rules.time_constants.max()) / 8, (stop or rules.calm) / 2000)
    rules = rules._replace(longest_step=step, spacing=np.inf if stop else rules.spacing)
    job, slots = _run(system, rules, runs, 2 * int(np.clip(_WAVEFORM_VALUES // size, _SAMPLES, 100_000)))
    if job.status[0] in (GAVE_UP, Status.FAILED):
        return None
    kept = slots.clock["kept"][0]
    u, v = (slots.history[0, :kept, node, :size].astype(float) for node in (U, V))
    settled = job.status[0] == Status.SETTLED
    unstable = not settled and not job.inputs[0].any()  # on any other unstable point it has given up
    return Trajectory(slots.times[0, :kept].copy(), u, v, float(job.time[0]) if settled else None, unstable)


def _chunk_length(system: System, rules: Rules, runs: Runs, threads: int) -> int:
    """Give every thread as many chunks, each small enough to keep its starts, ends and noise in memory."""
    count, width = len(runs.numbers), len(rules.time_constants)
    duration = runs.transient.stop or rules.calm + PATIENCE * rules.time_constants.max()
    noise_values = width * (1 + duration / rules.noise_interval)
    longest = max(system.rows, min(_CHUNK_VALUES / width, _NOISE_VALUES / noise_values))
    return ceil(count / (threads * ceil(count / (threads * longest)))) if count else 1


def _job(runs: Runs, size: int, chosen: Array | slice = slice(None)) -> Job:
    chips = np.arange(runs.numbers.start, runs.numbers.stop)[chosen] * runs.by_chip
    count, width = len(chips), width_of(size)
    return Job(
        chips=chips,
        starts=padded(runs.starts(runs.numbers)[chosen]),
        stops=np.full(count, runs.transient.stop or np.inf),
        noise=zeros(count, 0, width),
        taken=np.zeros(1, np.int64),
        inputs=zeros(count, width),
        outputs=zeros(count, width),
        status=np.zeros(count, np.int8),
        time=np.zeros(count),
    )


def _run(system: System, rules: Rules, runs: Runs, samples: int) -> tuple[Job, Slot]:
    run, size, rows = runs.transient, system.model.size, min(system.rows, len(runs.numbers))
    job, turn = _job(runs, size), system.worker(rows)

    def complete(rules: Rules, job: Job) -> Slot:
        slots, job.taken[0] = empty_slots(rows, rules, samples), 0
        while turn(rules, job, slots):
            stop_if_abandoned()
        return slots

    if _noise_lasts(run) and run.stop is None:
        # Such a run never rests, so it stops a little after one without noise would have.
        complete(rules._replace(spacing=_SPACING), job)
        job.stops[:] = rules.calm + STOP_MARGIN * np.maximum(job.stops - rules.calm, rules.longest_step)
    if run.noise is not None:
        until = job.stops.max() + rules.noise_interval  # no run ends on a last sample that another lacks
        drawn = [run.noise_samples(size, runs.seed, number, until) for number in runs.numbers]
        job = job._replace(noise=padded([each.values for each in drawn if each]))
    slots = complete(rules, job)
    doubted = _on_saddles(system, run, job)
    if doubted.size and runs.mismatched and run.noise is None:
        longer = _job(runs, size, doubted)._replace(
            stops=job.stops[doubted] + PATIENCE * rules.time_constants.max()
        )
        complete(rules._replace(band=0.0), longer)
        doubted = _still_doubted(system, run, job, doubted, longer)
    # Single precision may have lost the way out. Any push would show beside zero, so there it has not.
    job.status[doubted] = np.where(job.inputs[doubted, :size].any(axis=1), GAVE_UP, Status.UNSETTLED)
    return job, slots


def _on_saddles(system: System, run: Transient, job: Job) -> Array:
    """Return the runs that rest where the nominal chip would be unstable."""
    settled = np.flatnonzero(job.status == Status.SETTLED)
    # A run that settles has outlasted the schedules, or else all have the same stop.
    control = float(run.control(job.stops.max()))
    return settled[system.loop.unstable(job.inputs[settled, : system.model.size], control)]


def _still_doubted(system: System, run: Transient, job: Job, doubted: Array, longer: Job) -> Array:
    """Mismatch leaves no tie, so a `longer` run shows whether a chip stays, and where it goes if not."""
    size, alive = system.model.size, np.isin(longer.status, (Status.SETTLED, Status.UNSETTLED))
    moved = np.abs(longer.outputs - job.outputs[doubted])[:, :size].max(axis=1) / swing_of(system.model)
    left = alive & (moved > BAND)
    if run.stop is None:
        job.outputs[doubted[left]], job.time[doubted[left]] = longer.outputs[left], longer.time[left]
        longer.status[_on_saddles(system, run, longer)] = Status.UNSETTLED
        job.status[doubted[left]] = longer.status[left]
    else:
        job.status[doubted[left]], job.time[doubted[left]] = Status.UNSETTLED, run.stop
    return doubted[~(left | (alive & longer.inputs[:, :size].all(axis=1)))]


def _rules(system: System, run: Transient, rtol: float) -> Rules:
    model, breakpoints = system.model, run.breakpoints
    taus, calm = model.time_constants, float(breakpoints[-1])
    held = np.append(breakpoints, breakpoints[-1])
    scales = np.ones((len(system.scales), width_of(model.size)), np.float32)
    scales[:, : model.size] = system.scales
    scales[system.slow :] *= system.slack
    return Rules(
        tableau=ADDITIVE if len(scales) > system.slow else EXPLICIT,
        slow=system.slow,
        scales=padded(scales.reshape(-1)),
        rtol=rtol,
        first_step=float(taus.min()) / 20,
        longest_step=4 * float(taus.max()),
        breakpoints=np.append(breakpoints, np.inf),
        control=np.array(run.control(held)),
        bias=padded(np.broadcast_to(run.added_bias(held), (len(held), model.size))),
        noise_interval=run.noise_interval or np.inf,
        laws=law_table(model),
        swing=swing_of(model),
        time_constants=padded(taus),
        calm=calm,
        # A stop time is cut short only for outputs that no longer move at all.
        spacing=np.inf if _noise_lasts(run) else _SPACING * (1.0 if run.stop is None else 5),
        band=FINAL_BAND if run.stop is None else 0.0,
    )


def _noise_lasts(run: Transient) -> bool:
    return run.noise is not None and bool(run.noise.values[-1].any())
