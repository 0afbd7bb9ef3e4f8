"""Networks that noise shakes out of shallow minima, and the discrete network that they cool into.

Temperatures are in the units of the network's energy.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import ndtri

from hopfield_vlsi.core.arrays import Array, whole
from hopfield_vlsi.core.design import Designed
from hopfield_vlsi.digital import schedules
from hopfield_vlsi.digital.annealing import CHUNK, READING_INTERVAL, Dynamics, RecurrentNetwork
from hopfield_vlsi.digital.settings import count, positive
from hopfield_vlsi.digital.sweeps import GRADED, THRESHOLD
from hopfield_vlsi.digital.units import Units


def _logistic_quantile(p: Array) -> Array:
    return np.log(p / (1 - p))


def _gaussian_quantile(p: Array) -> Array:
    """At this spread, the chance of firing has the same slope at 0 as in a Boltzmann machine."""
    return np.sqrt(8 / np.pi) * ndtri(p)


def _cauchy_quantile(p: Array) -> Array:
    return np.tan(np.pi * (p - 0.5))


BOLTZMANN = Dynamics(THRESHOLD, quantile=_logistic_quantile)


def _temperatures(units: Units, usual: tuple[float, float], tour: tuple[float, float]) -> tuple[float, float]:
    """Scale a first and last temperature to the instance, to take the units from free to frozen."""
    hot, cold = tour if units.tour else usual
    return hot * units.scale * units.temperature_ratio, cold * units.finest * units.temperature_ratio


@dataclass(frozen=True, eq=False, kw_only=True)
class DiscreteNetwork(RecurrentNetwork):
    """The discrete Hopfield network, as a model for `anneal` and `watch`.

    Serial updates with no noise, from a random start or the cue. `iterate` shows every step.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.DiscreteNetwork(), rivals).outputs
    array([[ 1., -1.]])
    """

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(THRESHOLD)

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.constant(0.0, self.sweeps or 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class BoltzmannMachine(RecurrentNetwork):
    """Simulated annealing with logistic noise, as a model for `anneal` and `watch`.

    ``P(1) = 1 / (1 + exp(-net / T))``, with T falling geometrically.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.BoltzmannMachine(sweeps=200), rivals).outputs
    array([[ 1., -1.]])
    """

    tour_bias: ClassVar = 0.5

    def dynamics(self, units: Units) -> Dynamics:
        return BOLTZMANN

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.geometric(*_temperatures(units, (0.4, 0.1), tour=(0.07, 0.03)), sweeps)


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianMachine(RecurrentNetwork):
    """Annealing of graded units with Gaussian noise, as a model for `anneal` and `watch`.

    Graded units, ``x = logistic((net + noise) / (softness T))``, with ``T = T0 / (1 + t / tau)``.

    The noise is Gaussian with ``sigma = sqrt(8 / pi) T``.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.GaussianMachine(sweeps=200), rivals).outputs
    array([[ 1., -1.]])
    """

    softness: float = 1.5
    tour_bias: ClassVar = 1.0
    _checks: ClassVar = {"softness": positive}

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(GRADED, (self.softness,), _gaussian_quantile)

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.hyperbolic(*_temperatures(units, (0.6, 0.06), tour=(0.3, 0.04)), sweeps)


@dataclass(frozen=True, eq=False, kw_only=True)
class CauchyMachine(RecurrentNetwork):
    """Fast annealing with Cauchy noise, as a model for `anneal` and `watch`.

    ``P(1) = 1/2 + atan(net / T) / pi``, with ``T = T0 / (1 + t / tau)``.

    The long tails keep knocking units over at any temperature, so the best of many readings is kept.

    Examples
    --------
    >>> rivals = hv.Network([[0, -1], [-1, 0]], bias=[2, 0])
    >>> digital.anneal(digital.CauchyMachine(sweeps=200), rivals).outputs
    array([[ 1., -1.]])
    """

    tour_bias: ClassVar = 0.5
    reading_interval: ClassVar = READING_INTERVAL

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(THRESHOLD, quantile=_cauchy_quantile)

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        # The tails could carry a run right away from its cue, so a cued run is cooled twice over.
        return units.temperature_ratio * schedules.hyperbolic(
            *_temperatures(units, (0.2, 0.005), tour=(0.1, 0.004)), sweeps
        )


def sample(
    subject: Designed,
    temperature: float,
    samples: int,
    seed: int = 0,
    burn_in: int = 200,
    thin: int = 1,
) -> Array:
    """Draw states of a Boltzmann machine. With symmetric weights they follow exp(-E/T).

    They come from many chains in turn, each read every `thin` sweeps after the first `burn_in`.

    Returns
    -------
    (samples, N) array
        The outputs, on the network's own rails.

    Examples
    --------
    >>> states = digital.sample(hv.Network([[0]], bias=1), temperature=1, samples=10_000)
    >>> round(float(states.mean()), 1)  # tanh(1)
    0.8
    """
    units = Units.of(subject, BoltzmannMachine.tour_bias, cued=False)
    chunk = BoltzmannMachine().start(units, CHUNK, np.random.default_rng(whole("seed", seed)))
    chunk.advance(np.full(whole("burn_in", burn_in), positive("temperature", temperature)))
    between = schedules.constant(temperature, count("thin", thin))
    x = np.empty((count("samples", samples), units.size))
    for first in range(0, samples, CHUNK):
        chunk.advance(between)
        x[first : first + CHUNK] = chunk.x.T[: samples - first]
    return units.outputs(x)
