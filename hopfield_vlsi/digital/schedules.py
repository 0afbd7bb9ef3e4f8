"""Annealing schedules. Each is an array with one level per sweep: a temperature, or a self-feedback.

Examples
--------
>>> digital.schedules.geometric(1.0, 0.01, sweeps=3)
array([1.  , 0.1 , 0.01])
"""

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.digital.settings import count, non_negative, positive


def constant(level: float, sweeps: int) -> Array:
    return np.full(count("sweeps", sweeps), non_negative("level", level))


def geometric(first: float, last: float, sweeps: int) -> Array:
    """``T <- (1 - beta) T``, with beta chosen to end on `last`."""
    return np.geomspace(*_span(first, last, sweeps))


def hyperbolic(first: float, last: float, sweeps: int) -> Array:
    """``T = first / (1 + t / tau)``, with tau chosen to end on `last`."""
    first, last, sweeps = _span(first, last, sweeps)
    return 1 / np.linspace(1 / first, 1 / last, sweeps)


def logarithmic(first: float, sweeps: int) -> Array:
    """``T = first / log2(2 + t)``: the pace at which Boltzmann annealing is sure of the global minimum."""
    return positive("first", first) / np.log2(2 + np.arange(count("sweeps", sweeps)))


def _span(first: float, last: float, sweeps: int) -> tuple[float, float, int]:
    return positive("first", first), positive("last", last), count("sweeps", sweeps)
