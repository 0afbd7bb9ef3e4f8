"""Amplifier laws v = f(x), each with its slope and antiderivative."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import unknown

Curve = Callable[[Array], Array]


@dataclass(frozen=True)
class Law:
    """A rising curve from `low` to `high`, steepest at 0. Its functions keep the precision they are given."""

    name: str
    value: Curve = field(repr=False)
    slope: Curve = field(repr=False)
    antiderivative: Curve = field(repr=False)
    low: float = -1.0
    high: float = 1.0

    def __reduce__(self) -> tuple[Any, ...]:
        # Lambdas do not pickle, so a law travels to a worker by name.
        return law, (self.name,)


def _logistic(x: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


TANH = Law("tanh", np.tanh, lambda x: 1 - np.tanh(x) ** 2, lambda x: np.logaddexp(x, -x) - np.log(2))
LOGISTIC = Law(
    "logistic",
    _logistic,
    lambda x: _logistic(x) * _logistic(-x),
    lambda x: np.logaddexp(0, x) - np.log(2),
    low=0.0,
)
ATAN = Law(
    "atan",
    lambda x: 2 / np.pi * np.arctan(np.pi / 2 * x),
    lambda x: 1 / (1 + (np.pi / 2 * x) ** 2),
    lambda x: 2 / np.pi * (x * np.arctan(np.pi / 2 * x) - np.log1p((np.pi / 2 * x) ** 2) / np.pi),
)
PIECEWISE_LINEAR = Law(
    "piecewise-linear",
    lambda x: np.minimum(np.maximum(x, -1), 1),
    lambda x: (np.abs(x) <= 1).astype(x.dtype),
    lambda x: np.where(np.abs(x) <= 1, x**2 / 2, np.abs(x) - 0.5),
)
ONE_SIDED = Law(
    "one-sided",
    lambda x: np.minimum(x, 0),
    lambda x: (x <= 0).astype(x.dtype),
    lambda x: np.minimum(x, 0) ** 2 / 2,
    low=-np.inf,
    high=0.0,
)
LINEAR = Law("linear", np.positive, np.ones_like, lambda x: x**2 / 2, low=-np.inf, high=np.inf)

LAWS = {each.name: each for each in (TANH, LOGISTIC, ATAN, PIECEWISE_LINEAR, ONE_SIDED, LINEAR)}


def law(name: str) -> Law:
    """Look a law up by name; letter case, spaces and underscores do not matter."""
    key = "-".join(str(name).lower().replace("_", " ").split())
    key = {"pwl": PIECEWISE_LINEAR.name}.get(key, key)
    if key not in LAWS:
        raise unknown("activation", name, LAWS)
    return LAWS[key]
