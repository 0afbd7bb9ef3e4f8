"""Kohonen's self-organising map."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin
from sklearn.preprocessing import normalize

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.digital.learner import Learner
from hopfield_vlsi.digital.settings import count, one_of, optional, positive, share
from hopfield_vlsi.errors import InputError

NEIGHBOURHOODS = ("round", "square", "hexagonal")
STEPS_PER_UNIT = 200
FINAL_RATE_SHARE = 0.04


@compiled(inline="always")
def _lattice_distance(down: float, across: float, neighbourhood: int) -> float:
    """The squared distance between two units, for an index into `NEIGHBOURHOODS`."""
    if neighbourhood == 0:
        return down * down + across * across
    if neighbourhood == 1:
        return max(abs(down), abs(across)) ** 2
    return max(abs(down), abs(across) + abs(down) / 2) ** 2


@compiled(fastmath=True, error_model="numpy")
def _organise(
    weights: Array, places: Array, X: Array, order: Array, rates: Array, radii: Array, shape: int, inner: bool
) -> None:
    """Show ``X[order]``. `weights` has shape (features, units), so that loops over the units vectorise."""
    features, units = weights.shape
    distance, pull = np.empty(units), np.empty(units)
    for t, n in enumerate(order):
        distance[:] = 0
        for j in range(features):
            x, w = X[n, j], weights[j]
            for i in range(units):
                distance[i] += (x - w[i]) ** 2
        winner = distance.argmin()
        down, across, reach, rate = places[0, winner], places[1, winner], radii[t] ** -2, rates[t]
        for i in range(units):
            apart = _lattice_distance(places[0, i] - down, places[1, i] - across, shape)
            pull[i] = rate * max(1 - apart * reach, 0.0) ** 2
        for j in range(features):
            x, w = X[n, j], weights[j]
            for i in range(units):
                w[i] += pull[i] * (x - w[i])
        if inner:
            # Between unit vectors, the nearest is the one with the greatest inner product.
            weights /= np.sqrt(np.square(weights).sum(axis=0)) + 1e-300


class SelfOrganizingMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Learner):
    """A sheet of units whose `weights_`, shape (rows, columns, features), spread over the data in order.

    Each step moves the units near the winner by ``rate (1 - (d / radius)^2)^2 (x - w)``, d being their
    distance from it on the sheet. The radius shrinks from the width of the sheet to `final_radius`.

    Parameters
    ----------
    neighbourhood : {"round", "square", "hexagonal"}
        The shape of the lines of equal d. On a hexagonal sheet, odd rows are shifted by half a unit.
    winner : {"distance", "inner-product"}
        The nearest unit wins, or the one with the greatest w'x, with inputs and weights kept at length 1.
    steps : int, optional
        Samples shown; by default 200 per unit.
    rate : float
        At the first step. It falls 25-fold.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 3))
    >>> digital.SelfOrganizingMap(rows=4, columns=5).fit(X).hits(X).shape
    (4, 5)
    """

    _checks: ClassVar = {
        "rows": count,
        "columns": count,
        "neighbourhood": one_of(NEIGHBOURHOODS),
        "winner": one_of(("distance", "inner-product")),
        "steps": optional(count),
        "rate": share,
        "final_radius": positive,
    }

    def __init__(
        self,
        rows: int = 10,
        columns: int = 10,
        *,
        neighbourhood: str = "round",
        winner: str = "distance",
        steps: int | None = None,
        rate: float = 0.5,
        final_radius: float = 1.5,
        random_state: int | None = 0,
    ) -> None:
        self.rows = rows
        self.columns = columns
        self.neighbourhood = neighbourhood
        self.winner = winner
        self.steps = steps
        self.rate = rate
        self.final_radius = final_radius
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        X, generator = self._as_seen(self._training_inputs(X)), self._generator()
        units = self.rows * self.columns
        steps = self.steps or STEPS_PER_UNIT * units
        order = generator.permutation(np.resize(generator.permutation(len(X)), steps))
        rates = self.rate * np.geomspace(1, FINAL_RATE_SHARE, steps)
        radii = np.geomspace(max(self.rows, self.columns, self.final_radius), self.final_radius, steps)
        places = np.indices((self.rows, self.columns), dtype=float).reshape(2, units)
        places[1] += places[0] % 2 / 2 * (self.neighbourhood == "hexagonal")
        weights = generator.choice(X, units).T.copy()
        shape = NEIGHBOURHOODS.index(self.neighbourhood)
        _organise(weights, places, X, order, rates, radii, shape, self.winner == "inner-product")
        self.weights_, self.places_ = weights.T.reshape(self.rows, self.columns, -1), places.T
        self._n_features_out = units
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return each sample's distance from each unit, shape (samples, rows * columns)."""
        return euclidean_distances(self._as_seen(self._inputs(X)), self.codebook_)

    def predict(self, X: ArrayLike) -> Array:
        """Return each sample's winner, numbered ``row * columns + column``."""
        return pairwise_distances_argmin(self._as_seen(self._inputs(X)), self.codebook_)

    @property
    def codebook_(self) -> Array:
        """The weights, one row per unit."""
        return self.weights_.reshape(-1, self.n_features_in_)

    def hits(self, X: ArrayLike) -> Array:
        """Count the samples that each unit wins, shape (rows, columns)."""
        return np.bincount(self.predict(X), minlength=len(self.codebook_)).reshape(self.weights_.shape[:2])

    def regions(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Label each unit by a vote of the samples it wins, or else by the nearest; shape (rows, columns)."""
        winners = self.predict(X)
        if np.shape(y) != winners.shape:
            raise InputError(f"y has shape {np.shape(y)}; give one label for each of {len(winners)} samples")
        classes, index = np.unique(y, return_inverse=True)
        votes = np.zeros((len(self.codebook_), len(classes)))
        nearest = pairwise_distances_argmin(self.codebook_, self._as_seen(self._inputs(X)))
        votes[np.arange(len(votes)), index[nearest]] = 0.5
        np.add.at(votes, (winners, index), 1)
        return classes[votes.argmax(axis=1)].reshape(self.weights_.shape[:2])

    def quantization_error(self, X: ArrayLike) -> float:
        """The mean distance from a sample to its winner."""
        return float(self.transform(X).min(axis=1).mean())

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of samples whose two nearest units do not touch, even at a corner."""
        nearest = self.places_[np.argsort(self.transform(X), axis=1)[:, :2]]
        return float(np.mean(np.ptp(nearest, axis=1).max(axis=1) > 1))

    def _as_seen(self, X: Array) -> Array:
        return normalize(X) if self.winner == "inner-product" else X
