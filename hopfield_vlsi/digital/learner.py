"""What the learners share: scikit-learn's conventions, with the package's errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from hopfield_vlsi.core.arrays import Array, numbers, whole
from hopfield_vlsi.digital.settings import Check
from hopfield_vlsi.errors import InputError


class NotFittedError(InputError, exceptions.NotFittedError):
    """A learner was used before `fit`.

    Examples
    --------
    >>> digital.Perceptron().predict([[1]])
    Traceback (most recent call last):
    hopfield_vlsi.digital.learner.NotFittedError: ...
    """


class DivergenceError(InputError):
    """Training ran away, as it does when the rate is too high.

    Examples
    --------
    >>> digital.Adaline(rate=10).fit([[1], [2]], [1, 2])
    Traceback (most recent call last):
    hopfield_vlsi.digital.learner.DivergenceError: ...
    """


@contextmanager
def _as_input_error(learner: Learner) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{type(learner).__name__}: {error}") from None


class Learner(BaseEstimator):
    """Checks settings and data once, at the entrance."""

    random_state: Any
    _checks: ClassVar[dict[str, Check]] = {}

    def _begin_training(self) -> None:
        # Were the training to fail, the old weights would no longer match the rest.
        self.__dict__.pop("weights_", None)
        for name, check in self._checks.items():
            check(name, getattr(self, name))

    def _training_inputs(self, X: ArrayLike) -> Array:
        with _as_input_error(self):
            self._begin_training()
            return validate_data(self, X, dtype=float, order="C", force_writeable=True)

    def _training_pairs(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        several = self.__sklearn_tags__().target_tags.multi_output
        with _as_input_error(self):
            self._begin_training()
            return validate_data(
                self, X, y, dtype=float, order="C", force_writeable=True, multi_output=several
            )

    def _inputs(self, X: ArrayLike) -> Array:
        self._require_fitted()
        with _as_input_error(self):
            return validate_data(self, X, reset=False, dtype=float, order="C", force_writeable=True)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, np.random.RandomState):
            return np.random.default_rng(self.random_state.randint(2**31))
        return np.random.default_rng(
            None if self.random_state is None else whole("random_state", self.random_state)
        )


class Supervised(Learner):
    """A learner of real targets, shape (samples, outputs), that `Regressor` or `Classifier` puts to use."""

    def _learn(self, X: Array, targets: Array) -> None:
        raise NotImplementedError

    def _respond(self, X: Array) -> Array:
        raise NotImplementedError


class Regressor(RegressorMixin, Supervised):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn y, shape (samples,) or (samples, outputs), from X, shape (samples, features)."""
        X, y = self._training_pairs(X, y)
        with _as_input_error(self):
            targets = np.array(numbers("y", y), order="C").reshape(len(y), -1)
        self.target_shape_ = y.shape[1:]
        self._learn(X, targets)
        return self

    def predict(self, X: ArrayLike) -> Array:
        outputs = self._respond(self._inputs(X))
        return outputs.reshape(-1, *self.target_shape_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class Classifier(ClassifierMixin, Supervised):
    """One output per class, trained to +1 for its class and -1 for the rest. Two classes share one output."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn the labels y, shape (samples,), from X, shape (samples, features)."""
        X, y = self._training_pairs(X, y)
        with _as_input_error(self):
            check_classification_targets(y)
        classes, index = np.unique(y, return_inverse=True)
        outputs = np.arange(len(classes) == 2, len(classes))
        self._learn(X, np.where(index[:, None] == outputs, 1.0, -1.0))
        self.classes_ = classes
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return the outputs, shape (samples, classes), or (samples,) for two classes."""
        outputs = self._respond(self._inputs(X))
        return outputs[:, 0] if outputs.shape[1] < len(self.classes_) else outputs

    def predict(self, X: ArrayLike) -> Array:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]


def refuse_divergence(what: str, error: float, untrained: float, rate: float) -> None:
    """Raise if a mean squared `error` is NaN, or far above the `untrained` one."""
    if not error <= 100 * untrained + 1e-12:
        raise DivergenceError(
            f"{what} diverged: its mean squared error went from {untrained:.3g} to {error:.3g} "
            f"at a rate of {rate:g}; lower the rate, or scale the data"
        )


def with_bias(X: Array) -> Array:
    """Append the constant input whose weight is the bias."""
    return np.column_stack([X, np.ones(len(X))])
