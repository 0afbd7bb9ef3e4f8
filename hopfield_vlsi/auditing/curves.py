"""Fitting an amplifier law to a measured transfer curve."""

from math import inf, isfinite
from typing import NamedTuple

import numpy as np
from scipy.optimize import leastsq

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.laws import LAWS, Law

EXACT = 1e-5
"""A curve within this share of its swing is the law itself, not an imitation."""
_ARGUMENTS = np.sinh(np.linspace(-8, 8, 401)) / 10


class Shape(NamedTuple):
    """A law with its design's `swing` and `rail`, in volts, and the gain of its `inverter`."""

    law: Law
    swing: float = 1.0
    rail: float = inf
    inverter: float = 1.0

    @property
    def saturates(self) -> bool:
        return isfinite(self.law.high - self.law.low)

    def __call__(self, x: Array) -> Array:
        return np.clip(self.law.value(x), -self.rail / self.swing, self.rail / self.swing)


class TransferCurve(NamedTuple):
    """``v = level + swing shape(gain (u + offset))``, to within the share `misfit` of the swing.

    The swing is negative on an inverting output.
    """

    shape: Shape
    swing: float
    gain: float
    offset: float
    level: float
    misfit: float = 0.0

    def __call__(self, u: Array) -> Array:
        return self.level + self.swing * self.shape(self.gain * (u + self.offset))


def steep_part(u: Array, v: Array) -> tuple[float, float]:
    """Return the middle and width, in volts of input, of the central half of a curve's rise or fall."""
    rising = np.maximum.accumulate(v * _direction(u, v))
    low, middle, high = np.interp(rising[0] + np.ptp(rising) * np.array([0.25, 0.5, 0.75]), rising, u)
    return float(middle), max(float(high - low), 1e-9)


def fit(u: Array, v: Array, shape: Shape) -> TransferCurve:
    """A law that never saturates has no swing of its own, and is given the design's."""
    sign = _direction(u, v)
    if shape.saturates:
        middle, width = steep_part(u, v)
        low, high = shape(np.array([-1e9, 1e9]))
        gain = steep_part(_ARGUMENTS, shape(_ARGUMENTS))[1] / width
        first = TransferCurve(shape, sign * np.ptp(v) / (high - low), gain, -middle, 0.0)
    else:
        steepest = np.abs(np.diff(v) / np.maximum(np.diff(u), 1e-12)).max() or 1.0
        swing = shape.swing * (1 if sign > 0 else -shape.inverter)
        first = TransferCurve(shape, swing, steepest / abs(swing), 0.0, 0.0)

    def curve(step: Array) -> TransferCurve:
        gain, offset, swing, level = np.append(step, [0, 0])[:4].tolist()
        return TransferCurve(
            shape,
            first.swing * (1 + swing),
            first.gain * float(np.exp(np.clip(gain, -30, 30))),
            first.offset + offset / first.gain,
            level * first.swing,
        )

    start = np.zeros(4 if shape.saturates else 2)
    best = curve(leastsq(lambda step: curve(step)(u) - v, start, full_output=True, maxfev=300)[0])
    full_scale = min(abs(best.swing), np.ptp(v)) if shape.saturates else np.ptp(v) / 2
    return best._replace(misfit=float(np.abs(best(u) - v).max() / (full_scale or 1.0)))


def best_fit(u: Array, v: Array) -> TransferCurve:
    """Fit every law. The logistic is a tanh with a level, so a level counts against a fit."""
    curves = (fit(u, v, Shape(law)) for law in LAWS.values())
    return min(curves, key=lambda c: c.misfit + 0.1 * abs(c.level) / np.ptp(v) + EXACT * c.shape.saturates)


def _direction(u: Array, v: Array) -> float:
    """Far inputs count least, because real amplifiers can fold back there."""
    return 1.0 if np.diff(v) @ np.hanning(len(u) + 1)[1:-1] > 0 else -1.0
