"""Values that change during a run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, assign, numbers
from hopfield_vlsi.errors import InputError


@dataclass(frozen=True, eq=False, init=False)
class Schedule:
    """A gain, bias or noise level that changes during a run.

    Straight lines between breakpoints, held level before the first and after the last: a SPICE PWL source.

    Parameters
    ----------
    times : (K,) array
        Rising, seconds.
    values : (K,) or (K, N) array
        One value for all neurons, or one each.

    Examples
    --------
    >>> ramp = hv.Schedule([0, 10e-6], [1, 5])
    >>> ramp(np.array([5e-6, 20e-6]))
    array([3., 5.])
    """

    times: Array
    values: Array

    def __init__(self, times: ArrayLike, values: ArrayLike) -> None:
        times, values = numbers("times", times, "non-negative"), numbers("values", values)
        if times.ndim != 1 or times.size == 0 or np.any(np.diff(times) <= 0):
            raise InputError(
                "a schedule's times must be a list that rises strictly; give a step a short ramp"
            )
        if values.ndim not in (1, 2) or len(values) != len(times):
            raise InputError(f"a schedule has {len(times)} times; give as many values, or rows of values")
        assign(self, times=times, values=values)

    @classmethod
    def constant(cls, value: ArrayLike) -> Schedule:
        return cls([0.0], np.asarray(value)[None])

    @classmethod
    def geometric(cls, first: float, last: float, duration: float, breakpoints: int = 17) -> Schedule:
        """From `first` to `last` by equal ratios."""
        ends = numbers("the ends of a geometric schedule", [first, last], "positive")
        return cls(np.linspace(0, duration, breakpoints), np.geomspace(ends[0], ends[1], breakpoints))

    def __call__(self, t: float | Array) -> Array:
        """Return the value at times of shape (...): shape (...), or (..., N) with one value per neuron."""
        if self.values.ndim == 1:
            return np.asarray(np.interp(t, self.times, self.values))
        before = np.maximum(self.times.searchsorted(t, "right") - 1, 0)
        elapsed = np.maximum(t - self.times[before], 0)
        return self.values[before] + elapsed[..., None] * self._slopes[before]

    @cached_property
    def _slopes(self) -> Array:
        """From each breakpoint onwards, shape (K, N)."""
        rises = np.diff(self.values, axis=0, append=self.values[-1:])
        return rises / np.diff(self.times, append=np.inf)[:, None]

    def scaled(self, factor: Array) -> Schedule:
        """Return the schedule with one column per neuron, each multiplied by its `factor`, shape (N,)."""
        return Schedule(self.times, self.values.reshape(len(self.times), -1) * factor)
