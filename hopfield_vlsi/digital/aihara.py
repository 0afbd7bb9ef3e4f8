"""Aihara's chaotic neuron on its own, in double precision: orbits and Lyapunov exponents."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, numbers, whole
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.core.laws import LOGISTIC
from hopfield_vlsi.digital.settings import count, non_negative, number, positive, share


@dataclass(frozen=True)
class AiharaNeuron:
    """One chaotic neuron, for its orbits and Lyapunov exponents.

    ``y <- k y - alpha logistic(y / epsilon) + a``, from ``y = start``, under a constant stimulus a.

    Examples
    --------
    >>> digital.AiharaNeuron().lyapunov([0.35, 0.5]) > 0
    array([ True, False])
    """

    k: float = 0.7
    alpha: float = 1.0
    epsilon: float = 0.02
    start: float = 0.1

    def __post_init__(self) -> None:
        share("k", self.k)
        non_negative("alpha", self.alpha)
        positive("epsilon", self.epsilon)
        number("start", self.start)

    def orbit(self, a: ArrayLike, steps: int = 200, discard: int = 1000) -> Array:
        """Return y for `steps` steps after the first `discard`, shape (..., steps) for a of shape (...)."""
        stimuli = numbers("a", a)
        y = np.empty((stimuli.size, count("steps", steps)))
        constants = float(self.k), float(self.alpha), float(self.epsilon), float(self.start)
        _iterate(y, stimuli.flatten(), whole("discard", discard), *constants)
        return y.reshape(*stimuli.shape, steps)

    def lyapunov(self, a: ArrayLike, steps: int = 10_000) -> Array:
        """Return the mean of ``log |dy'/dy|`` along the orbit, in the shape of a. Above 0 is chaos."""
        slope = self.k - self.alpha / self.epsilon * LOGISTIC.slope(self.orbit(a, steps) / self.epsilon)
        with np.errstate(divide="ignore"):
            return np.log(np.abs(slope)).mean(axis=-1)


@compiled()
def _iterate(
    orbits: Array, stimuli: Array, discard: int, k: float, alpha: float, epsilon: float, start: float
) -> None:
    for n, a in enumerate(stimuli):
        y = start
        for t in range(-discard, orbits.shape[1]):
            y = k * y - alpha / (1 + np.exp(-y / epsilon)) + a
            orbits[n, max(t, 0)] = y
