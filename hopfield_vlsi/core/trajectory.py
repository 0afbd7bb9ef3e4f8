"""What engines return: one run's waveforms, or the ends of many runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.units import si
from hopfield_vlsi.pages.page import Page, Picture, Section
from hopfield_vlsi.pages.result import Result
lazy from hopfield_vlsi.pages.style import waveforms_figure


@dataclass(frozen=True, eq=False)
class Trajectory(Result):
    """The waveforms of one run, from `simulate`, in the units of the network or circuit that was run.

    Node states `u` and outputs `v`, shape (T, N), at the times `t` in seconds, shape (T,).

    `settling_time` is when the outputs came to rest, or None if they had not by the end. They have not
    if they stand still on an `unstable` point.

    Examples
    --------
    >>> waves = hv.simulate(hv.load("circuits/two_neurons.toml"))
    >>> waves.settled, waves.final_outputs.round(2)
    (True, array([0.57, 0.57]))
    """

    t: Array
    u: Array
    v: Array
    settling_time: float | None
    unstable: bool = False

    @property
    def settled(self) -> bool:
        return self.settling_time is not None

    @property
    def final_outputs(self) -> Array:
        return self.v[-1]

    def summary(self) -> dict[str, Any]:
        end = {"settled": self.settled, "settling_time": self.settling_time}
        return end | {"stop": float(self.t[-1]), "final_outputs": self.final_outputs.tolist()}

    def page(self) -> Page:
        steps, neurons = self.u.shape
        end = "not settled" if self.settling_time is None else f"settled at {si(self.settling_time, 's')}"
        headline = f"{neurons:,} neurons at {steps:,} times up to {si(self.t[-1], 's')}; {end}"
        picture = Picture("States and outputs.", lambda: waveforms_figure(self.t, self.u, self.v))
        return Page("Waveforms", "", headline, [Section(picture=picture)])


class Status(IntEnum):
    SETTLED = 0
    UNSETTLED = 1
    FAILED = 2
    OUT_OF_RANGE = 3
    """It left the range of a measured neuron's model, so its end is unknown."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The final `outputs` of K runs, shape (K, N), with each one's `status` and circuit `time`, shape (K,).

    `time` is the seconds until a run settled or was stopped; NaN for a model that has no circuit time.
    """

    outputs: Array
    status: NDArray[np.int8]
    time: Array

    @property
    def settled(self) -> Mask:
        return self.status == Status.SETTLED

    @property
    def failed(self) -> Mask:
        """Which runs have no end to judge."""
        return self.status >= Status.FAILED

    @classmethod
    def of(cls, run: Trajectory) -> Outcomes:
        """Keep the end of one run, and let its waveforms go."""
        status = Status.SETTLED if run.settled else Status.UNSETTLED
        time = run.t[-1] if run.settling_time is None else run.settling_time
        return cls(run.v[-1:].copy(), np.array([status], np.int8), np.array([time]))

    @classmethod
    def joined(cls, parts: Iterable[Outcomes]) -> Outcomes:
        return cls(*map(np.concatenate, zip(*((p.outputs, p.status, p.time) for p in parts), strict=True)))
