"""The McCulloch-Pitts neuron, and `ACTIVATIONS`: its curves by name.

Examples
--------
>>> digital.ACTIVATIONS["sign"](np.array([-0.2, 3.0]))
array([-1.,  1.])
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, assign, numbers
from hopfield_vlsi.core.laws import LAWS, PIECEWISE_LINEAR, TANH, Curve
from hopfield_vlsi.errors import InputError, unknown

SCALED_TANH = (1.716, 2 / 3)
"""The a and b of ``a tanh(b x)``, which make f(1) = 1: targets of +-1 stay clear of saturation."""

ACTIVATIONS: dict[str, Curve] = {
    **{name: each.value for name, each in LAWS.items()},
    "step": lambda x: np.where(x >= 0, 1.0, 0.0),
    "sign": lambda x: np.where(x >= 0, 1.0, -1.0),
    "scaled-tanh": lambda x: SCALED_TANH[0] * TANH.value(SCALED_TANH[1] * x),
    "gaussian": lambda x: np.exp(-np.square(x)),
    "saturating-linear": lambda x: np.clip(x, 0.0, 1.0),
    "symmetric-saturating-linear": PIECEWISE_LINEAR.value,
}


@dataclass(frozen=True, eq=False)
class Neuron:
    """The McCulloch-Pitts neuron.

    ``y = f(w'x - threshold)``, with f one of `ACTIVATIONS`. Call it on inputs of shape (..., inputs).

    Examples
    --------
    >>> digital.Neuron([1, 1], threshold=1.5)([[0, 1], [1, 1]])  # AND
    array([0., 1.])
    """

    weights: ArrayLike
    threshold: float = 0.0
    activation: str = "step"

    def __post_init__(self) -> None:
        assign(self, weights=numbers("weights", self.weights))
        if np.ndim(self.weights) != 1 or numbers("threshold", self.threshold).ndim:
            raise InputError("a neuron takes a list of weights, one per input, and one threshold")
        if self.activation not in ACTIVATIONS:
            raise unknown("activation", self.activation, ACTIVATIONS)

    def __call__(self, inputs: ArrayLike) -> Array:
        x = numbers("inputs", inputs)
        if x.shape[-1:] != np.shape(self.weights):
            raise InputError(f"inputs has shape {x.shape}; give {np.size(self.weights)} values in each row")
        return ACTIVATIONS[self.activation](x @ self.weights - self.threshold)
