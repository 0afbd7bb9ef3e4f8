"""Multilayer perceptrons trained by back-propagation."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import StandardScaler

from hopfield_vlsi.core.arrays import Array, numbers, whole
from hopfield_vlsi.digital import layers
from hopfield_vlsi.digital.learner import Classifier, Regressor, Supervised, refuse_divergence
from hopfield_vlsi.digital.settings import count, non_negative, one_of, optional, positive, share
from hopfield_vlsi.errors import InputError

SAMPLES_PER_WEIGHT = 10


def _layer_sizes(name: str, value: object) -> list[int]:
    return [count(name, size) for size in (value if isinstance(value, list | tuple) else [value])]


class _Backprop(Supervised):
    _default_output: ClassVar[str]
    _checks: ClassVar = {
        "hidden": optional(_layer_sizes),
        "activation": one_of(layers.CURVES),
        "output": optional(one_of(layers.CURVES)),
        "protocol": one_of(("stochastic", "batch", "online")),
        "batch_size": count,
        "epochs": count,
        "rate": optional(positive),
        "momentum": share,
        "weight_decay": non_negative,
        "noise": non_negative,
        "tolerance": non_negative,
    }

    def __init__(
        self,
        hidden: int | Sequence[int] | None = 64,
        *,
        activation: str = "scaled-tanh",
        output: str | None = None,
        protocol: str = "stochastic",
        batch_size: int = 1,
        epochs: int = 100,
        rate: float | None = None,
        momentum: float = 0.9,
        weight_decay: float = 0.0,
        noise: float = 0.0,
        standardize: bool = True,
        tolerance: float = 0.0,
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.output = output
        self.protocol = protocol
        self.batch_size = batch_size
        self.epochs = epochs
        self.rate = rate
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.noise = noise
        self.standardize = standardize
        self.tolerance = tolerance
        self.random_state = random_state

    @property
    def layers_(self) -> list[Array]:
        """Each layer's weights, shape (inputs + 1, units), with the bias last. They act on scaled data."""
        self._require_fitted()
        return layers.matrices(self.weights_, self.sizes_)

    def _learn(self, X: Array, targets: Array) -> None:
        if self.momentum == 1:
            raise InputError("momentum is 1, at which nothing is learnt; give less, such as 0.9")
        output = self.output or self._default_output
        hidden = self._hidden(len(X), X.shape[1], targets.shape[1])
        sizes = np.array([X.shape[1], *hidden, targets.shape[1]])
        curves = np.array([layers.CURVES[name] for name in [self.activation] * len(hidden) + [output]])
        inputs, outputs = self._scaler(X, True), self._scaler(targets, output == "linear")
        weights, self.losses_ = self._train(sizes, curves, inputs.transform(X), outputs.transform(targets))
        self.weights_, self.sizes_, self.curves_ = weights, sizes, curves
        self.input_scaler_, self.target_scaler_ = inputs, outputs

    def _train(self, sizes: Array, curves: Array, X: Array, targets: Array) -> tuple[Array, Array]:
        generator = self._generator()
        weights = np.concatenate(
            [
                generator.uniform(-1, 1, (fan_in + 1) * units) / np.sqrt(fan_in)
                for fan_in, units in pairwise(sizes)
            ]
        )
        step = np.zeros_like(weights)
        batch = len(X) if self.protocol == "batch" else min(self.batch_size, len(X))
        momentum, decay = float(self.momentum), float(self.weight_decay)
        untrained = 1 + float(np.mean(np.square(targets)))
        losses = []
        for rate in self._rates(sizes, batch):
            order = generator.permutation(len(X)) if self.protocol == "stochastic" else np.arange(len(X))
            shown = X[order] + generator.normal(0, self.noise, X.shape) if self.noise else X[order]
            loss = layers.descend(
                weights, step, sizes, curves, shown, targets[order], batch, rate, momentum, decay
            )
            refuse_divergence(type(self).__name__, loss, untrained, rate)
            losses.append(loss)
            if loss < self.tolerance:
                break
        return weights, np.array(losses)

    def _hidden(self, samples: int, inputs: int, outputs: int) -> list[int]:
        if self.hidden is not None:
            return _layer_sizes("hidden", self.hidden)
        units = round((samples / SAMPLES_PER_WEIGHT - outputs) / (inputs + 1 + outputs))
        return [max(units, 2)]

    def _rates(self, sizes: Array, batch: int) -> Array:
        epochs = 1 if self.protocol == "online" else self.epochs
        if self.rate is not None:
            return np.full(epochs, float(self.rate))
        # The error curves in proportion to a unit's fan-in. A batch averages that out, up to the longest step
        # that the momentum keeps stable.
        longest = min(batch / 2, 2 * (1 + self.momentum) / (1 - self.momentum))
        first = min(1.0, longest / (sizes[:-1].max() + 1))
        return np.linspace(first, 0, epochs, endpoint=False)

    def _scaler(self, values: Array, wanted: bool) -> StandardScaler:
        active = bool(wanted and self.standardize)
        return StandardScaler(with_mean=active, with_std=active).set_output(transform="default").fit(values)

    def _respond(self, X: Array) -> Array:
        outputs = layers.forward(self.weights_, self.sizes_, self.curves_, self.input_scaler_.transform(X))
        return self.target_scaler_.inverse_transform(outputs[-1])


class BackpropRegressor(Regressor, _Backprop):
    """A multilayer perceptron that fits real targets by least squares.

    Parameters
    ----------
    hidden : int, sequence of int or None
        Units in each hidden layer. None sizes one layer to have a weight for every ten samples.
    activation, output : {"scaled-tanh", "tanh", "logistic", "linear"}
        The hidden and output units' curves. By default a regressor's outputs are linear.
    protocol : {"stochastic", "batch", "online"}
        Update after every `batch_size` samples, shuffled each epoch; once an epoch, from all samples; or
        after every `batch_size` samples in the order given, seeing each only once.
    rate : float, optional
        By default it is scaled from the widest layer and the batch, and falls to 0 over the epochs.
        A rate that is given stays constant.
    momentum, weight_decay : float
        See `layers.descend`.
    noise : float
        Standard deviation of fresh Gaussian noise on the (standardised) inputs at each presentation.
    standardize : bool
        Scale the inputs, and the targets of linear outputs, to zero mean and unit variance.
    tolerance : float
        Stop once an epoch's mean squared error, in `losses_`, is below this.

    Examples
    --------
    >>> X = np.linspace(-1, 1, 50)[:, None]
    >>> digital.BackpropRegressor(hidden=8).fit(X, X[:, 0] ** 2).score(X, X[:, 0] ** 2) > 0.95
    True
    """

    _default_output = "linear"


class BackpropClassifier(Classifier, _Backprop):
    """A multilayer perceptron that learns labels, as targets of +-1.

    `BackpropRegressor` describes the parameters.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> digital.BackpropClassifier(hidden=8, epochs=500).fit(X, [0, 1, 1, 0]).predict(X)
    array([0, 1, 1, 0])
    """

    _default_output = "scaled-tanh"


def manufacture(
    X: ArrayLike,
    y: ArrayLike,
    distort: Callable[[Array, np.random.Generator], Array],
    copies: int,
    seed: int = 0,
) -> tuple[Array, Array]:
    """Enlarge a training set with `copies` distorted versions of each sample.

    ``distort(sample, generator)`` applies a change that should not matter, such as a shift or a lost pixel.

    Returns
    -------
    X, y : array
        The samples followed by the copies, with their targets repeated.

    Examples
    --------
    >>> digital.manufacture([[1, 2]], [7], lambda sample, generator: sample[::-1], copies=1)[0]
    array([[1., 2.],
           [2., 1.]])
    """
    X, y, generator = numbers("X", X), np.asarray(y), np.random.default_rng(whole("seed", seed))
    if X.shape[:1] != y.shape[:1] or X.ndim < 2:
        raise InputError(f"X has shape {X.shape} and y {y.shape}; give one target for each row of X")
    made = [distort(sample.copy(), generator) for _ in range(whole("copies", copies)) for sample in X]
    if any(np.shape(sample) != X.shape[1:] for sample in made):
        raise InputError(f"distort must return a sample of the shape that it is given, {X.shape[1:]}")
    return np.array([*X, *made]), np.concatenate([y] * (copies + 1))
