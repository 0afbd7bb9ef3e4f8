"""Adaptive resonance for binary patterns."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.digital.learner import Learner
from hopfield_vlsi.digital.settings import number, positive, share


@compiled()
def _resonate(prototypes: Mask, x: Mask, vigilance: float, choice: float) -> int:
    """Return the best category among those that pass the vigilance test, or -1."""
    best, best_score, ones = -1, -1.0, np.count_nonzero(x)
    for k, prototype in enumerate(prototypes):
        common, size = 0, 0
        for j in range(len(x)):
            common += x[j] & prototype[j]
            size += prototype[j]
        # A blank pattern has no share to match, so it resonates with the blank prototype alone.
        match = common / ones if ones else 1.0 * (size == 0)
        if match >= vigilance and common / (choice + size) > best_score:
            best, best_score = k, common / (choice + size)
    return best


@compiled()
def _classify(prototypes: Mask, X: Mask, vigilance: float, choice: float) -> Array:
    return np.array([_resonate(prototypes, x, vigilance, choice) for x in X])


@compiled()
def _present(prototypes: Mask, X: Mask, vigilance: float, choice: float) -> Mask:
    """Return the prototypes after one pass of fast learning."""
    used = len(prototypes)
    grown = np.concatenate((prototypes, np.ones_like(X)))
    for x in X:
        k = _resonate(grown[:used], x, vigilance, choice)
        if k < 0:
            k, used = used, used + 1
        grown[k] &= x
    return grown[:used].copy()


class ART1(ClusterMixin, Learner):
    """Clusters binary inputs by Carpenter and Grossberg's ART-1. Inputs above `threshold` count as 1.

    Categories are tried in falling order of ``|x and t| / (choice + |t|)``. The first whose prototype t has
    ``|x and t| / |x| >= vigilance`` learns ``t <- x and t``; if none does, x founds a category. The samples
    are shown until nothing changes. `weights_` holds the prototypes, shape (categories, features).

    Learning is fast: a prototype takes its new value in one step.

    Examples
    --------
    >>> digital.ART1(vigilance=0.7).fit_predict([[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 0, 0]])
    array([0, 1, 0])
    """

    _checks: ClassVar = {"vigilance": share, "choice": positive, "threshold": number}

    def __init__(self, vigilance: float = 0.7, choice: float = 1.0, threshold: float = 0.0) -> None:
        self.vigilance = vigilance
        self.choice = choice
        self.threshold = threshold

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        bits = self._training_inputs(X) > self.threshold
        settings = float(self.vigilance), float(self.choice)
        prototypes = bits[:0]
        while not np.array_equal(prototypes, learnt := _present(prototypes, bits, *settings)):
            prototypes = learnt
        # A category can lose all its samples to later ones.
        kept, self.labels_ = np.unique(_classify(prototypes, bits, *settings), return_inverse=True)
        self.weights_ = prototypes[kept]
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return each sample's category, or -1 where none passes the vigilance test."""
        bits = self._inputs(X) > self.threshold
        return _classify(self.weights_, bits, float(self.vigilance), float(self.choice))
