"""One layer trained by the delta rule: the perceptron, Adaline, and the LMS adaptive filter."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, numbers
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.digital.learner import Classifier, Regressor, Supervised, refuse_divergence, with_bias
from hopfield_vlsi.digital.rules import delta
from hopfield_vlsi.digital.settings import count, optional, positive
from hopfield_vlsi.errors import InputError


@compiled()
def _present(weights: Array, X: Array, targets: Array, order: Array, rate: float, hard: bool) -> Array:
    """Learn from the rows of X in `order`. Return the outputs, each from before its own correction."""
    outputs = np.empty_like(targets)
    for n in order:
        for unit, w in enumerate(weights):
            y = 0.0
            for j in range(len(w)):
                y += w[j] * X[n, j]
            outputs[n, unit] = (1.0 if y > 0 else -1.0) if hard else y
            w += delta(X[n], outputs[n, unit], targets[n, unit], rate)
    return outputs


class LinearLayer(Supervised):
    """`weights_` has shape (outputs, features + 1); its last column is the bias."""

    weights_: Array

    def _respond(self, X: Array) -> Array:
        return with_bias(X) @ self.weights_.T


class Perceptron(Classifier, LinearLayer):
    """Rosenblatt's perceptron, which classifies by ``y = sign(w'x + b)``.

    Training stops once every sample is right, and `converged_` says whether that happened. It cannot
    on classes that no plane separates, such as XOR; there the epoch with the fewest `mistakes_` is kept.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> digital.Perceptron().fit(X, [0, 0, 0, 1]).predict(X)
    array([0, 0, 0, 1])
    """

    _checks: ClassVar = {"rate": positive, "epochs": count}

    def __init__(self, rate: float = 0.5, epochs: int = 100, random_state: int | None = 0) -> None:
        self.rate = rate
        self.epochs = epochs
        self.random_state = random_state

    def _learn(self, X: Array, targets: Array) -> None:
        X, generator = with_bias(X), self._generator()
        weights = np.zeros((targets.shape[1], X.shape[1]))
        mistakes: list[int] = []
        while len(mistakes) < self.epochs and 0 not in mistakes[-1:]:
            _present(weights, X, targets, generator.permutation(len(X)), float(self.rate), True)
            mistakes.append(int(np.sum((X @ weights.T > 0) != (targets > 0))))
            if mistakes[-1] == min(mistakes):
                self.weights_ = weights.copy()
        self.mistakes_, self.converged_ = np.array(mistakes), mistakes[-1] == 0


class Adaline(Regressor, LinearLayer):
    """Widrow and Hoff's linear unit, ``y = w'x + b``, trained by LMS. `losses_` has each epoch's mean square.

    By default the rate falls over the epochs from ``1 / max |x|^2``, which cannot diverge, so that the
    weights close in on the least-squares ones. A `rate` that is given stays constant.

    Examples
    --------
    >>> digital.Adaline().fit([[-1], [0], [1]], [-1, 1, 3]).predict([[2]]).round(2)
    array([5.])
    """

    _checks: ClassVar = {"rate": optional(positive), "epochs": count}

    def __init__(self, rate: float | None = None, epochs: int = 100, random_state: int | None = 0) -> None:
        self.rate = rate
        self.epochs = epochs
        self.random_state = random_state

    def _learn(self, X: Array, targets: Array) -> None:
        X, generator = with_bias(X), self._generator()
        weights = np.zeros((targets.shape[1], X.shape[1]))
        falling = np.linspace(1, 0, self.epochs, endpoint=False) ** 2 / np.square(X).sum(axis=1).max()
        losses = []
        for rate in falling if self.rate is None else np.full(self.epochs, float(self.rate)):
            outputs = _present(weights, X, targets, generator.permutation(len(X)), rate, False)
            losses.append(_mean_square("Adaline", targets, outputs, rate))
        self.weights_, self.losses_ = weights, np.array(losses)


@dataclass(frozen=True, eq=False)
class Filtered:
    """An adaptive filter's `estimate` and the `residual` that it leaves, shape (T,); its last `weights`."""

    estimate: Array
    residual: Array
    weights: Array


def lms_filter(reference: ArrayLike, desired: ArrayLike, taps: int, rate: float | None = None) -> Filtered:
    """Run an Adaline along a delay line: ``estimate[t] = sum_k weights[k] reference[t - k]``.

    To cancel an echo, `reference` is the far end's signal and `desired` the microphone's, both of shape
    (T,). The default rate is a tenth of one over the greatest energy that the delay line holds.

    Returns
    -------
    Filtered
        The `estimate` and the `residual`, shape (T,), and the last `weights`.

    Examples
    --------
    >>> far = np.random.default_rng(0).normal(size=5000)
    >>> digital.lms_filter(far, np.convolve(far, [0.5, 0.2])[:5000], taps=2).weights.round(3)
    array([0.5, 0.2])
    """
    reference, desired = numbers("reference", reference), numbers("desired", desired)
    if reference.ndim != 1 or reference.shape != desired.shape or not reference.size:
        raise InputError(
            f"reference has shape {reference.shape} and desired {desired.shape}; give two of shape (T,)"
        )
    line = sliding_window_view(np.pad(reference, (count("taps", taps) - 1, 0)), taps)[:, ::-1]
    rate = 0.1 / (np.einsum("tk,tk->t", line, line).max() or 1.0) if rate is None else positive("rate", rate)
    weights = np.zeros((1, taps))
    estimate = _present(weights, line, desired[:, None], np.arange(len(line)), rate, False)[:, 0]
    _mean_square("the LMS filter", desired, estimate, rate)
    return Filtered(estimate, desired - estimate, weights[0])


def _mean_square(what: str, targets: Array, outputs: Array, rate: float) -> float:
    with np.errstate(over="ignore"):
        error = float(np.mean(np.square(targets - outputs)))
    refuse_divergence(what, error, float(np.mean(np.square(targets))), rate)
    return error
