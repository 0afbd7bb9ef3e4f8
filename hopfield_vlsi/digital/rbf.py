"""Radial basis function networks."""

from typing import ClassVar

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.digital.learner import Classifier, Regressor, Supervised, with_bias
from hopfield_vlsi.digital.neuron import ACTIVATIONS
from hopfield_vlsi.digital.settings import count, optional, positive


class _RadialBasis(Supervised):
    _checks: ClassVar = {"units": count, "width": optional(positive)}

    def __init__(self, units: int = 20, width: float | None = None, random_state: int | None = 0) -> None:
        self.units = units
        self.width = width
        self.random_state = random_state

    def _learn(self, X: Array, targets: Array) -> None:
        centres = np.unique(X, axis=0)
        if len(centres) > self.units:
            seed = self._generator().integers(2**31)
            centres = KMeans(self.units, random_state=seed).fit(X).cluster_centers_
        spacing = KDTree(centres).query(centres, k=[2])[0].mean() if len(centres) > 1 else 1.0
        self.centres_, self.width_ = centres, float(self.width or 2 * spacing)
        self.weights_ = np.linalg.lstsq(self._hidden(X), targets, rcond=1e-8)[0]

    def _hidden(self, X: Array) -> Array:
        return with_bias(ACTIVATIONS["gaussian"](cdist(X, self.centres_) / self.width_))

    def _respond(self, X: Array) -> Array:
        return self._hidden(X) @ self.weights_


class RBFRegressor(Regressor, _RadialBasis):
    """A network of radial basis functions that fits real targets.

    ``y = sum_k w_k exp(-|x - c_k|^2 / width^2) + b``: `centres_` by k-means, `weights_` by least squares.

    There are `units` centres, or one per distinct sample if that is fewer. The default `width` is twice
    the mean distance from a centre to the next, so that neighbours overlap.

    Examples
    --------
    >>> digital.RBFRegressor().fit([[0], [1], [2]], [1, 5, 2]).predict([[1]]).round(3)
    array([5.])
    """


class RBFClassifier(Classifier, _RadialBasis):
    """A network of radial basis functions that learns labels. `RBFRegressor` describes the parameters.

    Examples
    --------
    >>> digital.RBFClassifier().fit([[0], [1], [2]], ["out", "in", "out"]).predict([[1.1]]).tolist()
    ['in']
    """
