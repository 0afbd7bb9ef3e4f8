"""Networks that noise shakes out of shallow minima, and the discrete network that they cool into.

Temperatures are in the units of the network's energy.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import ndtri

from hopfield_vlsi.digital import schedules
from hopfield_vlsi.digital.annealing import BLOCK, READING_INTERVAL, Dynamics, Model
from hopfield_vlsi.digital.settings import count, positive
from hopfield_vlsi.digital.sweeps import GRADED, THRESHOLD
from hopfield_vlsi.digital.units import Units
from hopfield_vlsi.model.arrays import Array, whole
from hopfield_vlsi.model.design import Designed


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
    return hot * units.scale * units.heat, cold * units.finest * units.heat


@dataclass(frozen=True, eq=False, kw_only=True)
class DiscreteNetwork(Model):
    """Serial updates with no noise, from a random start or the cue. `iterate` shows every step."""

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(THRESHOLD)

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.constant(0.0, self.sweeps or 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class BoltzmannMachine(Model):
    """``P(1) = 1 / (1 + exp(-net / T))``, with T falling geometrically."""

    tour_drive: ClassVar = 0.5

    def dynamics(self, units: Units) -> Dynamics:
        return BOLTZMANN

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.geometric(*_temperatures(units, (0.4, 0.1), tour=(0.07, 0.03)), sweeps)


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianMachine(Model):
    """Graded units, ``x = logistic((net + noise) / (softness T))``, with ``T = T0 / (1 + t / tau)``.

    The noise is Gaussian with ``sigma = sqrt(8 / pi) T``.
    """

    softness: float = 1.5
    tour_drive: ClassVar = 1.0
    _checks: ClassVar = {"softness": positive}

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(GRADED, (self.softness,), _gaussian_quantile)

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        return schedules.hyperbolic(*_temperatures(units, (0.6, 0.06), tour=(0.3, 0.04)), sweeps)


@dataclass(frozen=True, eq=False, kw_only=True)
class CauchyMachine(Model):
    """``P(1) = 1/2 + atan(net / T) / pi``, with ``T = T0 / (1 + t / tau)``.

    The long tails keep knocking units over at any temperature, so the best of many readings is kept.
    """

    tour_drive: ClassVar = 0.5
    reading_interval: ClassVar = READING_INTERVAL

    def dynamics(self, units: Units) -> Dynamics:
        return Dynamics(THRESHOLD, quantile=_cauchy_quantile)

    def default_schedule(self, units: Units, sweeps: int) -> Array:
        # The tails could carry a run right away from its cue, so a cued run is cooled twice over.
        return units.heat * schedules.hyperbolic(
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
    """Draw states of a Boltzmann machine, shape (samples, N). With symmetric weights they follow exp(-E/T).

    They come from many chains in turn, each read every `thin` sweeps after the first `burn_in`.
    """
    units = Units.of(subject, BoltzmannMachine.tour_drive, cued=False)
    block = BoltzmannMachine().start(units, BLOCK, np.random.default_rng(whole("seed", seed)))
    block.advance(np.full(whole("burn_in", burn_in), positive("temperature", temperature)))
    between = schedules.constant(temperature, count("thin", thin))
    x = np.empty((count("samples", samples), units.size))
    for first in range(0, samples, BLOCK):
        block.advance(between)
        x[first : first + BLOCK] = block.x.T[: samples - first]
    return units.outputs(x)
