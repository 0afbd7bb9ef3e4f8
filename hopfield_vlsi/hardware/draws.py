"""Random numbers addressed by (key, index), so that any one can be drawn alone and a loop of them vectorises.

The bits are SplitMix64's (Steele, Lea and Flood, 2014) and the normals Box and Muller's, whose 31-bit radius
reaches 6.66 sigma. The C library's log, sin and exp would not vectorise, so polynomials stand in for them,
good to single precision.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy import float32, int32, uint64
from numpy.polynomial import Chebyshev, Polynomial

from hopfield_vlsi.core.arrays import Array

_inlined: Any = njit(forceinline=True, fastmath={"contract"}, error_model="numpy")
_MANTISSA_BITS = 23
_ROOT_HALF = float32(0.5**0.5).view(int32)


def _polynomial(curve: Callable[[Array], Array], degree: int, low: float, high: float) -> Any:
    """Compile the polynomial that follows `curve` from `low` to `high`."""
    fit = Chebyshev.interpolate(curve, degree, [low, high]).convert(kind=Polynomial)
    highest, *others = fit.coef[::-1].astype(float32)
    terms = np.array(others)

    def horner(x: float32) -> float32:
        total = highest
        for k in range(degree):
            total = total * x + terms[k]
        return total

    return _inlined(horner)


_log_ratio = _polynomial(lambda x: np.log1p(x) / x, 7, 0.5**0.5 - 1, 2**0.5 - 1)
_sine_ratio = _polynomial(lambda square: np.sin(np.pi / 2 * square**0.5) / square**0.5, 4, 0, 1)
_power_ratio = _polynomial(lambda x: (2**x - 1) / x, 5, -0.5, 0.5)


@_inlined
def bits(key: uint64, index: int) -> uint64:
    """Return 64 random bits, which also serve as the key of a stream of their own."""
    x = key + uint64(index) * uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return x ^ (x >> uint64(31))


@_inlined
def uniform(key: uint64, index: int) -> float:
    """Return a number strictly between 0 and 1."""
    return (int32(bits(key, index) >> uint64(33)) + 0.5) * 2.0**-31


@_inlined
def normal(key: uint64, index: int) -> float32:
    word = bits(key, index)
    share = (float32(int32(word >> uint64(33))) + float32(0.5)) * float32(2.0**-31)
    angle = float32(int32(word)) * float32(2.0**-31)
    return np.sqrt(float32(-2) * _log(share)) * angle * _sine_ratio(angle * angle)


@_inlined
def log_normal(key: uint64, index: int, width: float32) -> float32:
    """Return a factor of mean 1 whose logarithm has the standard deviation `width`."""
    return _exp(width * (normal(key, index) - float32(0.5) * width))


@_inlined
def _log(x: float32) -> float32:
    pattern = float32(x).view(int32)
    exponent = int32(int32(pattern - _ROOT_HALF) >> _MANTISSA_BITS)
    rest = int32(pattern - (exponent << _MANTISSA_BITS)).view(float32) - float32(1)
    return float32(exponent) * float32(np.log(2)) + rest * _log_ratio(rest)


@_inlined
def _exp(x: float32) -> float32:
    octaves = x * float32(1 / np.log(2))
    whole = np.rint(octaves)
    rest = octaves - whole
    power = int32((int32(whole) + 127) << _MANTISSA_BITS).view(float32)
    return power * (float32(1) + rest * _power_ratio(rest))
