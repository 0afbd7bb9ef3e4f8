"""Running any recurrent network: follow its schedule, bring the units to rest, and read them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, Mask, numbers, whole
from hopfield_vlsi.core.design import Designed
from hopfield_vlsi.core.trajectory import Outcomes, Status
from hopfield_vlsi.digital.settings import Check, count
from hopfield_vlsi.digital.sweeps import NOISE_BITS, THRESHOLD, sweep
from hopfield_vlsi.digital.units import Units
from hopfield_vlsi.errors import InputError

CHUNK, SIMD_WIDTH = 128, 16
"""Trials run `CHUNK` at a time, and a smaller chunk is filled up to a multiple of `SIMD_WIDTH`."""
MAX_RESTING_SWEEPS = 200
READING_INTERVAL = 10
SWEEPS = 1000
_WORK_PER_CALL = 500_000_000  # multiplications; Python then gets to see an interrupt
_AT_REST = np.zeros(1, np.float32)


@cache
def noise_table(quantile: Callable[[Array], Array]) -> Array:
    """Return evenly spaced quantiles of a distribution in a fixed shuffle, wrapped round by one chunk."""
    shares = (np.random.default_rng(0).permutation(2**NOISE_BITS) + 0.5) / 2**NOISE_BITS
    return np.resize(quantile(shares).astype(np.float32), 2**NOISE_BITS + CHUNK)


@dataclass(frozen=True, eq=False)
class Dynamics:
    """One of the rules in `sweeps`, with its constants and the quantile function of its noise."""

    rule: int
    constants: tuple[float, ...] = ()
    quantile: Callable[[Array], Array] = np.zeros_like


class Chunk:
    """Up to `CHUNK` trials: outputs `x`, shape (N, K), and some rules' `internal`, shape (2, N, K)."""

    def __init__(
        self, units: Units, dynamics: Dynamics, x: Array, internal: Array | None = None, stream: int = 0
    ) -> None:
        self.units, self.dynamics = units, dynamics
        self.signals = units.signals(x)
        self.internal = np.empty((2, 0, 0), np.float32) if internal is None else internal
        self.stream = np.array([stream], np.uint64)

    @property
    def x(self) -> Array:
        return self.signals[: self.units.size]

    def advance(self, levels: Array, free: int | None = None) -> None:
        """Make a sweep at each level. Only the first `free` units move, if that is given."""
        rule, (synapses, feeds, bias) = self.dynamics.rule, self.units.packed
        constants, noise = np.array(self.dynamics.constants, np.float32), noise_table(self.dynamics.quantile)
        state = self.signals, self.internal, noise, self.stream
        per_call = 1 + _WORK_PER_CALL // ((synapses.values.size + 10 * len(bias)) * self.signals.shape[1])
        for first in range(0, len(levels), per_call):
            some = levels[first : first + per_call].astype(np.float32)
            sweep(rule, constants, some, synapses, feeds, bias[:free], *state)

    def at_rest(self) -> tuple[Array, Mask]:
        """Return where the discrete network goes from here, shape (N, K), and which trials stop there."""
        resting = Chunk(self.units.resting or self.units, Dynamics(THRESHOLD), self.x)
        for _ in range(MAX_RESTING_SWEEPS):
            before = resting.x.copy()
            resting.advance(_AT_REST)
            if np.array_equal(before, resting.x):
                break
        return resting.x, (before == resting.x).all(axis=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class RecurrentNetwork(ABC):
    """A digital model of the circuit: two-state units, updated in sweeps.

    What is left at None is scaled from the instance.
    Give the number of `sweeps` of its own schedule, or a `schedule` of your own: one level a sweep.
    """

    sweeps: int | None = None
    schedule: ArrayLike | None = field(default=None, repr=False)

    reading_interval: ClassVar[int | None] = None
    """For a model that never settles, the sweeps between readings; the reading of least energy is kept."""
    tour_sweeps: ClassVar[int] = 4000
    tour_bias: ClassVar[float] = 1.25
    """The bias of a tour's units: the barrier against lifting a city out of the tour."""
    _checks: ClassVar[dict[str, Check]] = {}

    def __post_init__(self) -> None:
        checks: dict[str, Check] = {"sweeps": count, **self._checks}
        for name, check in checks.items():
            if getattr(self, name) is not getattr(type(self), name):
                check(name, getattr(self, name))
        if self.schedule is not None and (
            numbers("schedule", self.schedule, "positive").ndim != 1
            or not np.size(self.schedule)
            or self.sweeps
        ):
            raise InputError("a schedule is a list of one level per sweep; give either that or sweeps")

    @abstractmethod
    def dynamics(self, units: Units) -> Dynamics: ...

    @abstractmethod
    def default_schedule(self, units: Units, sweeps: int) -> Array: ...

    def initial_state(self, units: Units, x: Array, seed: int) -> Array | None:
        """Return the internal states that go with starting outputs of shape (K, N), as shape (K, 2, N)."""
        return None

    def levels(self, units: Units) -> Array:
        if self.schedule is not None:
            return np.asarray(self.schedule)
        usual = self.tour_sweeps if units.tour else SWEEPS
        return self.default_schedule(units, self.sweeps or round(usual * units.temperature_ratio))

    def start(self, units: Units, trials: int, generator: np.random.Generator) -> Chunk:
        """Return a fresh chunk. Trials are drawn in turn, so each is the same however many follow."""
        stream = int(generator.integers(2**63))
        padded = -(-trials // SIMD_WIDTH) * SIMD_WIDTH
        x = generator.random((padded, units.size), np.float32) < 0.5 if units.cue is None else units.cue
        x = np.broadcast_to(x, (padded, units.size))
        internal = self.initial_state(units, x, stream)
        if internal is not None:
            internal = np.ascontiguousarray(internal.transpose(1, 2, 0), np.float32)
        return Chunk(units, self.dynamics(units), x.T, internal, stream)


def anneal(model: RecurrentNetwork, subject: Designed, trials: int = 1, seed: int = 0) -> Outcomes:
    """Run a digital `model` on a network, a problem or a design. Trial k depends on (seed, k) alone.

    Every run ends at zero temperature, as the discrete network, and is settled if that stops moving.
    The outputs are the network's own rails, shape (trials, N).

    Returns
    -------
    Outcomes
        Each trial's `outputs`, and whether it `settled`.

    Examples
    --------
    >>> graph = hv.MaxCut([[0, 2, 1], [2, 0, 4], [1, 4, 0]])
    >>> graph.decode(digital.anneal(digital.BoltzmannMachine(), graph, trials=8).outputs[0]).cut
    6.0
    """
    units, levels, generator = _prepare(model, subject, seed)
    # The best of many readings would be the deepest memory, not the one that was cued.
    interval = model.reading_interval if model.reading_interval and units.cue is None else len(levels)
    segments = np.split(levels, range(interval, len(levels), interval))
    x, settled = np.empty((count("trials", trials), units.size)), np.empty(trials, bool)
    for first in range(0, trials, CHUNK):
        size = min(CHUNK, trials - first)
        ends, stopped = _best_reading(model.start(units, size, generator), segments)
        x[first : first + size], settled[first : first + size] = ends.T[:size], stopped[:size]
    status = np.where(settled, Status.SETTLED, Status.UNSETTLED).astype(np.int8)
    return Outcomes(units.outputs(x), status, np.full(trials, np.nan))


def watch(model: RecurrentNetwork, subject: Designed, seed: int = 0) -> Array:
    """Follow one run of a digital model, sweep by sweep.

    Returns
    -------
    (sweeps, N) array
        Trial 0's outputs after each sweep of the schedule.

    Examples
    --------
    >>> digital.watch(digital.BoltzmannMachine(sweeps=50), hv.MaxCut([[0, 1], [1, 0]])).shape
    (50, 2)
    """
    units, levels, generator = _prepare(model, subject, seed)
    chunk, x = model.start(units, 1, generator), np.empty((len(levels), units.size))
    for t in range(len(levels)):
        chunk.advance(levels[t : t + 1])
        x[t] = chunk.x[:, 0]
    return units.outputs(x)


def _prepare(
    model: RecurrentNetwork, subject: Designed, seed: int
) -> tuple[Units, Array, np.random.Generator]:
    if not isinstance(model, RecurrentNetwork):
        raise InputError(f"the model is {model!r:.60}; give one such as BoltzmannMachine()")
    units = Units.of(subject, model.tour_bias)
    return units, model.levels(units), np.random.default_rng(whole("seed", seed))


def _best_reading(chunk: Chunk, segments: list[Array]) -> tuple[Array, Mask]:
    chunk.advance(segments[0])
    best, settled = chunk.at_rest()
    energy = (chunk.units.resting or chunk.units).energy
    for levels in segments[1:]:
        chunk.advance(levels)
        x, stopped = chunk.at_rest()
        better = stopped & (~settled | (energy(x) < energy(best)))
        best[:, better], settled[better] = x[:, better], True
    return best, settled
