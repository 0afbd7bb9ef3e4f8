"""A competitive layer, whose winner is found by lateral inhibition."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin
from sklearn.cluster import kmeans_plusplus
from sklearn.preprocessing import normalize

from hopfield_vlsi.core.arrays import Array, numbers
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.digital.learner import Learner
from hopfield_vlsi.digital.rules import competitive
from hopfield_vlsi.digital.settings import count, share
from hopfield_vlsi.errors import InputError


@compiled()
def _inhibit(activity: Array) -> int:
    """Let the units inhibit one another, in place, until one is left; return it. The first of equals wins."""
    while True:
        active, total, equal, first = 0, 0.0, True, 0
        for i, level in enumerate(activity):
            if level > 0:
                first = first if active else i
                active, total, equal = active + 1, total + level, equal and level == activity[first]
        if equal:
            activity[first + 1 :] = 0
            return first
        for i, level in enumerate(activity):
            activity[i] = max(level - (total - level) / active, 0.0)


def lateral_inhibition(activity: ArrayLike) -> Array:
    """Find the most active unit, as a winner-take-all layer does.

    Repeat ``a_i <- max(a_i - (sum of the others) / (number still active), 0)`` until one is left.

    `activity` is non-negative, shape (units,). In the result, only the unit that began highest is above 0.

    Returns
    -------
    (units,) array
        The activity that is left.

    Examples
    --------
    >>> digital.lateral_inhibition([0.3, 0.9, 0.5]) > 0
    array([False,  True, False])
    """
    levels = numbers("activity", activity, "non-negative").copy()
    if levels.ndim != 1 or not levels.size:
        raise InputError(f"activity has shape {levels.shape}; give one number per unit")
    _inhibit(levels)
    return levels


@compiled()
def _compete(weights: Array, X: Array, rate: float) -> None:
    for n in range(len(X)):
        # Cosines run from -1 to 1, and activities must be positive.
        w = weights[_inhibit(2 + weights @ X[n])]
        w += competitive(X[n], w, rate)
        w /= max(np.sqrt(w @ w), 1e-300)


class CompetitiveLayer(ClusterMixin, Learner):
    """Clusters directions. The winner moves towards each input, and its weights are rescaled to length 1.

    `weights_` has shape (n_clusters, features). They start on samples that lie far apart, so that no unit
    is dead, and the `rate` falls to 0 over the epochs.

    Examples
    --------
    >>> a, b, c = digital.CompetitiveLayer(n_clusters=2).fit_predict([[1, 0], [5, 0.1], [0, 1]])
    >>> print(a == b != c)
    True
    """

    _checks: ClassVar = {"n_clusters": count, "rate": share, "epochs": count}

    def __init__(
        self, n_clusters: int = 3, rate: float = 0.1, epochs: int = 20, random_state: int | None = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.rate = rate
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        directions: Array = normalize(self._training_inputs(X))
        generator = self._generator()
        if len(directions) < self.n_clusters:
            raise InputError(
                f"n_samples = {len(directions)} for {self.n_clusters} clusters; give one each at least"
            )
        weights, _ = kmeans_plusplus(directions, self.n_clusters, random_state=generator.integers(2**31))
        for rate in np.linspace(self.rate, 0, self.epochs, endpoint=False):
            _compete(weights, generator.permutation(directions), rate)
        self.weights_, self.labels_ = weights, (directions @ weights.T).argmax(axis=1)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return each sample's winning unit."""
        return (self._inputs(X) @ self.weights_.T).argmax(axis=1)
