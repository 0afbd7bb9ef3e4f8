"""Networks that search by deterministic chaos.

Aihara's, Nozawa's and Chen and Aihara's are one map in three notations. The first two and Inoue's never
settle: every few sweeps a copy of their outputs is brought to rest, and the copy of least energy is kept.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.digital import schedules
from hopfield_vlsi.digital.annealing import READING_INTERVAL, Dynamics, RecurrentNetwork
from hopfield_vlsi.digital.settings import number, positive, share
from hopfield_vlsi.digital.sweeps import CHAOTIC, COUPLED_MAPS
from hopfield_vlsi.digital.units import Units
from hopfield_vlsi.errors import InputError


@dataclass(frozen=True, eq=False, kw_only=True)
class _ChaoticUnits(RecurrentNetwork):
    def initial_state(self, units: Units, x: Array, seed: int) -> Array:
        """Start y anywhere deep in saturation on the side that gives x, or only just in it for a cue."""
        reach = np.random.default_rng(seed).random((len(x), 2, units.size), np.float32)
        epsilon = self.dynamics(units).constants[-1]
        return (2.0 * x[:, None] - 1) * epsilon * (250 * reach if units.cue is None else 4 + reach)


@dataclass(frozen=True, eq=False, kw_only=True)
class TransientlyChaoticNetwork(_ChaoticUnits):
    """Chen and Aihara's chaotic annealing, as a model for `anneal` and `watch`.

    ``y <- k y + alpha net - z (x - i0)``, ``x = logistic(y / epsilon)``, with the schedule's z decaying.

    While the self-feedback z is strong the network is chaotic; as it fades, the network settles.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.TransientlyChaoticNetwork(sweeps=200), rivals).outputs
    array([[ 1., -1.]])
    """

    k: float = 0.63
    alpha: float | None = None
    i0: float = 0.5
    epsilon: float = 0.004
    tour_sweeps: ClassVar = 8000
    tour_bias: ClassVar = 1.45
    _checks: ClassVar = {"k": share, "alpha": positive, "i0": share, "epsilon": positive}

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(CHAOTIC, (self.k, self._alpha(units), self.i0, self.epsilon))

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        first, last = (2.6, 1.35) if units.tour else (3.5, 0.5)
        drive = self._alpha(units) * units.scale * units.temperature_ratio
        return schedules.geometric(first * drive, last * drive, sweeps)

    def _alpha(self, units: Units) -> float:
        # One-way distances have no geometry to steer the units, so they get a stronger, more chaotic search.
        return self.alpha or (8 if units.tour == "one-way" else 5.8) * self.epsilon / units.scale


@dataclass(frozen=True, eq=False, kw_only=True)
class AiharaNetwork(_ChaoticUnits):
    """Aihara's chaotic search, as a model for `anneal` and `watch`.

    ``y <- k y + coupling net - alpha x + a``, ``x = logistic(y / epsilon)``: coupled `AiharaNeuron`s.

    The schedule is the refractoriness alpha, by default 1 throughout, and `a` is given as a share of it.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.AiharaNetwork(sweeps=200), rivals).outputs
    array([[ 1., -1.]])
    """

    k: float = 0.7
    a: float = 0.5
    epsilon: float = 0.02
    coupling: float | None = None
    reading_interval: ClassVar = READING_INTERVAL
    _checks: ClassVar = {"k": share, "a": number, "epsilon": positive, "coupling": positive}

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(CHAOTIC, (self.k, self.coupling or 0.5 / units.scale, self.a, self.epsilon))

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.constant(units.temperature_ratio, sweeps)


@dataclass(frozen=True, eq=False, kw_only=True)
class NozawaNetwork(_ChaoticUnits):
    """Nozawa's chaotic search, as a model for `anneal` and `watch`.

    Hopfield's equation in Euler steps: ``u <- u + step (-u + net - T (x - 1/2))``.

    ``x = logistic(u / epsilon)``. The schedule is the negative self-coupling T, by default a constant.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.NozawaNetwork(sweeps=200), rivals).outputs
    array([[ 1., -1.]])
    """

    step: float = 0.3
    epsilon: float | None = None
    tour_bias: ClassVar = 1.1
    reading_interval: ClassVar = READING_INTERVAL
    _checks: ClassVar = {"step": lambda name, value: share(name, positive(name, value)), "epsilon": positive}

    def dynamics(self, units: Units) -> Dynamics:
        # In y = u / step this is the shared map.
        epsilon = self.epsilon or 0.04 * units.scale
        return Dynamics(CHAOTIC, (1 - self.step, 1.0, 0.5, epsilon / self.step))

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.constant(2 * units.scale * units.temperature_ratio, sweeps)


@dataclass(frozen=True, eq=False, kw_only=True)
class InoueNetwork(RecurrentNetwork):
    """Inoue's search by coupled chaotic maps, as a model for `anneal` and `watch`.

    A unit is two logistic maps, ``f = a p (1 - p)`` and ``g = b q (1 - q)``, firing while they agree.

    ``p <- (f + D (f + g)) / (1 + 2 D)`` and likewise q, coupled by ``D = max(net, 0) / T``. They agree when
    ``|p - q| < epsilon``. The schedule is T, by default a constant.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.InoueNetwork(sweeps=200), rivals).outputs
    array([[ 1., -1.]])
    """

    a: float = 3.999
    b: float = 3.995
    epsilon: float | None = None
    tour_bias: ClassVar = 0.5
    reading_interval: ClassVar = READING_INTERVAL
    _checks: ClassVar = {"a": positive, "b": positive, "epsilon": positive}

    def __post_init__(self) -> None:
        super().__post_init__()
        if max(self.a, self.b) > 4:
            raise InputError(
                f"a is {self.a:g} and b {self.b:g}; give at most 4, past which the maps run away"
            )

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(COUPLED_MAPS, (self.a, self.b, self.epsilon or 0.02 * units.temperature_ratio))

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.constant(0.02 * units.scale * units.temperature_ratio, sweeps)

    def initial_state(self, units: Units, x: Array, seed: int) -> Array:
        maps = np.random.default_rng(seed).uniform(0.1, 0.9, (len(x), 2, units.size))
        return np.where(x[:, None] == 1, maps[:, :1], maps)
