"""Every amplifier law in one form that a kernel evaluates without branches or look-ups.

``f(x) = f(0) + x P(|x|) / Q(|x|)``, with x clipped to where the law still moves. The coefficients are
fitted to the law itself, to single precision.
"""

from functools import cache

import numpy as np

from hopfield_vlsi.batch.simd import Lanes, clip, inlined, padded
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.laws import Law
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.settling import swing_of
from hopfield_vlsi.errors import UnsupportedError

TOLERANCE = 2e-7
_DEGREE = 6
_GRID = 2.0 ** (np.arange(-80, 161) / 8)  # its end, to the power of the degree, still fits a float32
# The rows of a table; the coefficients of P and Q come last, highest power first.
GAIN, SCHEDULED, MIDPOINT, _USED, _SPARE, _LEFT, _RIGHT, _LOW, _HIGH, _P = range(10)
_Q = _P + _DEGREE + 1
TABLE_ROWS = _Q + _DEGREE + 1


def law_table(model: Network | Circuit) -> Array:
    """Return one column for each neuron, in the model's units, rails included."""
    swing, table = swing_of(model), np.empty((TABLE_ROWS, model.size))
    rail = (isinstance(model, Circuit) and model.amplifier.rail) or np.inf
    table[GAIN], table[SCHEDULED] = model.gain, model.activation.scheduled
    # The shares of the open-loop gain each have a row: in single precision, 1 - used can lose every digit.
    table[_USED] = model.gain_used if isinstance(model, Circuit) else 0.0
    table[_SPARE] = 1 - table[_USED]
    table[MIDPOINT] = swing * model.activation.midpoint
    for population, neurons in model.activation.groups:
        law = population.law
        left, right, p, q = _fitted(law)
        limits = max(swing * law.low, -rail), min(swing * law.high, rail)
        table[_LEFT:, neurons] = np.array([left, right, *limits, *(swing * p), *q])[:, None]
    table = padded(table)
    table[_SPARE, model.size :] = table[-1] = 1.0  # no division by zero in the padding; the last row is Q(0)
    return table


@inlined
def output(table: Lanes, i: int, u: Lanes, control: Lanes) -> Lanes:
    """Return what the amplifiers of vector `i` come to rest at for the input `u`."""
    scheduled = table[SCHEDULED, i]
    factor = scheduled * control + (1 - scheduled)
    gain = table[GAIN, i] * factor / (table[_SPARE, i] + table[_USED, i] * factor)
    x = clip(gain * u, table[_LEFT, i], table[_RIGHT, i])
    p, q = table[_P, i], table[_Q, i]
    for k in range(1, _DEGREE + 1):
        p = p * abs(x) + table[_P + k, i]
        q = q * abs(x) + table[_Q + k, i]
    return clip(table[MIDPOINT, i] + x * p / q, table[_LOW, i], table[_HIGH, i])


@cache
def _fitted(law: Law) -> tuple[float, float, Array, Array]:
    """Return the ends of the law's moving part, and the P and Q of the lowest degree that follow it."""
    left, right = _reach(law, -1, law.low), _reach(law, 1, law.high)
    x = np.concatenate([-_GRID[left >= _GRID], _GRID[right >= _GRID]])
    ratio = (law.value(x) - law.value(np.zeros(1))) / x
    for degree in range(_DEGREE + 1):
        p, q = _rational(np.abs(x), ratio, degree)
        if np.abs(np.polyval(p, np.abs(x)) / np.polyval(q, np.abs(x)) / ratio - 1).max() < TOLERANCE:
            return -left, right, np.pad(p, (_DEGREE - degree, 0)), np.pad(q, (_DEGREE - degree, 0))
    raise UnsupportedError(f"the fast engine cannot follow the activation {law.name!r}; use the ode engine")


def _reach(law: Law, side: int, limit: float) -> float:
    """Return how far to one side the law goes before it rests at its limit."""
    if np.isinf(limit):
        return np.inf
    x = np.append(0.0, _GRID)
    return float(x[np.abs(law.value(side * x) - limit) < TOLERANCE / 10].min(initial=x[-1]))


def _rational(x: Array, y: Array, degree: int) -> tuple[Array, Array]:
    """Fit ``y = P(x) / Q(x)`` with Q(0) = 1, reweighting the linear problem towards the relative error."""
    powers, weight = np.vander(x, degree + 1), 1 / (y * (1 + x) ** degree)
    for _ in range(6):
        system = np.hstack([powers, -y[:, None] * powers[:, :-1]]) * weight[:, None]
        norms = np.linalg.norm(system, axis=0)
        solution = np.linalg.lstsq(system / norms, y * weight)[0] / norms
        p, q = solution[: degree + 1], np.append(solution[degree + 1 :], 1.0)
        weight = 1 / np.abs(y * (powers @ q))
    return p, q
