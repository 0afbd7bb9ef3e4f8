"""The compiled arithmetic of a multilayer perceptron.

All its weights are one vector. Layer by layer, that holds a matrix of shape (inputs + 1, units) whose last
row is the bias. `sizes` counts the units from the inputs on, and `curves` has one row of `CURVES` a layer.
"""

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.digital.neuron import SCALED_TANH

CURVES: dict[str, tuple[float, ...]] = {
    "scaled-tanh": (*SCALED_TANH, 0.0),
    "tanh": (1.0, 1.0, 0.0),
    "logistic": (0.5, 0.5, 0.5),
    "linear": (0.0, 0.0, 0.0),
}
"""Each sigmoid as the (a, b, c) of ``a tanh(b x) + c``."""

_kernel = compiled(fastmath={"contract", "reassoc"}, error_model="numpy")


@_kernel
def matrices(weights: Array, sizes: Array) -> list[Array]:
    """Return each layer's matrix, as a view of `weights`."""
    views, start = [], 0
    for k in range(len(sizes) - 1):
        end = start + (sizes[k] + 1) * sizes[k + 1]
        views.append(weights[start:end].reshape(sizes[k] + 1, sizes[k + 1]))
        start = end
    return views


@_kernel
def forward(weights: Array, sizes: Array, curves: Array, X: Array) -> list[Array]:
    """Return X and then each layer's outputs, shape (samples, units)."""
    outputs = [X]
    for k, matrix in enumerate(matrices(weights, sizes)):
        a, b, c = curves[k, 0], curves[k, 1], curves[k, 2]
        y = outputs[k] @ matrix[:-1]
        for n in range(len(y)):
            for j in range(y.shape[1]):
                net = y[n, j] + matrix[-1, j]
                y[n, j] = a + c - 2 * a / (1 + np.exp(2 * b * net)) if a else net
        outputs.append(y)
    return outputs


@_kernel
def backward(weights: Array, sizes: Array, curves: Array, X: Array, targets: Array, gradient: Array) -> float:
    """Return ``J = sum (y - target)^2 / 2`` over samples and outputs, and put dJ/dw in `gradient`."""
    outputs = forward(weights, sizes, curves, X)
    layers, slopes = matrices(weights, sizes), matrices(gradient, sizes)
    sensitivity = outputs[-1] - targets
    loss = np.sum(sensitivity * sensitivity) / 2
    for k in range(len(layers) - 1, -1, -1):
        a, b, c = curves[k, 0], curves[k, 1], curves[k, 2]
        y, bias_slope = outputs[k + 1], slopes[k][-1]
        bias_slope[:] = 0
        for n in range(len(y)):
            for j in range(y.shape[1]):
                sensitivity[n, j] *= b * (a - (y[n, j] - c) ** 2 / a) if a else 1.0
                bias_slope[j] += sensitivity[n, j]
        np.dot(outputs[k].T, sensitivity, slopes[k][:-1])
        if k:
            sensitivity = sensitivity @ layers[k][:-1].T
    return loss


@_kernel
def descend(
    weights: Array,
    step: Array,
    sizes: Array,
    curves: Array,
    X: Array,
    targets: Array,
    batch: int,
    rate: float,
    momentum: float,
    decay: float,
) -> float:
    """Learn from X in order, `batch` rows at a time, and return the mean squared error met on the way.

    ``step <- momentum step - (1 - momentum) rate (mean dJ/dw + decay w)``, then ``w <- w + step``.
    """
    gradient, loss = np.empty_like(weights), 0.0
    for start in range(0, len(X), batch):
        end = min(start + batch, len(X))
        loss += backward(weights, sizes, curves, X[start:end], targets[start:end], gradient)
        # A short last batch gets a short step, so that every sample counts the same.
        pace, shrink = (1 - momentum) * rate / batch, (1 - momentum) * rate * decay
        for i in range(len(weights)):
            # The tiny term keeps an idle weight's step from decaying into slow subnormal numbers.
            step[i] = momentum * step[i] - pace * gradient[i] - shrink * weights[i] + 1e-100
            weights[i] += step[i]
    return 2 * loss / targets.size
