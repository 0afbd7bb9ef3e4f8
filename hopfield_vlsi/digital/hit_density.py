"""Clustering by the density of hits on a self-organising map."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import ClusterMixin

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.digital.learner import Learner
from hopfield_vlsi.digital.settings import count, optional, share
from hopfield_vlsi.digital.som import SelfOrganizingMap

HITS_PER_UNIT, NEIGHBOURS = 4, 4
SMALLEST_SIDE, LARGEST_SIDE = 8, 16


class HitDensityClustering(ClusterMixin, Learner):
    """Finds clusters without being told how many: they are the hills of hit density on a map.

    A unit's density is the hits on it and its nearest neighbours, over the area of data that they cover.
    Two hills are one cluster unless the pass between them is below `valley` times the lower peak. The map,
    `map_`, has `side` units a side; by default about four samples fall on each. `density_` and `regions_`
    give each unit's density and cluster, shape (side, side).

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(400, 2)) + np.repeat([[0], [10]], 200, axis=0)
    >>> digital.HitDensityClustering().fit(X).n_clusters_
    2
    """

    _checks: ClassVar = {"side": optional(count), "valley": share}

    def __init__(self, side: int | None = None, valley: float = 0.25, random_state: int | None = 0) -> None:
        self.side = side
        self.valley = valley
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        X = self._training_inputs(X)
        side = self.side or int(np.clip(np.sqrt(len(X) / HITS_PER_UNIT), SMALLEST_SIDE, LARGEST_SIDE))
        self.map_ = sheet = SelfOrganizingMap(side, side, random_state=self.random_state).fit(X)
        hits, apart = sheet.hits(X).reshape(-1), cdist(sheet.codebook_, sheet.codebook_, "sqeuclidean")
        # Neighbours are judged by their weights: where the sheet folds, one cluster lies on two parts of it.
        area = np.sort(apart, axis=1)[:, min(NEIGHBOURS, len(apart) - 1)]
        near = apart <= area[:, None]
        density = (near @ hits) / (area + 1e-12 * (area.max() or 1.0))
        peaks = _watershed(density, near | near.T, self.valley)
        # A hill that no sample lands on joins the nearest one that has some.
        occupied = np.flatnonzero(np.isin(peaks, peaks[hits > 0]))
        peaks = peaks[occupied[apart[:, occupied].argmin(axis=1)]]
        regions = np.unique(peaks, return_inverse=True)[1]
        self.weights_, self.n_clusters_ = sheet.weights_, int(regions.max()) + 1
        self.density_, self.regions_ = density.reshape(side, side), regions.reshape(side, side)
        self.labels_ = regions[sheet.predict(X)]
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the cluster of each sample's winning unit."""
        X = self._inputs(X)
        return self.regions_.reshape(-1)[self.map_.predict(X)]


def _watershed(density: Array, touching: Mask, valley: float) -> Array:
    """Return the peak that each unit belongs to, lowering a water level from the highest unit down."""
    peaks = np.full(len(density), -1)
    for unit in np.argsort(-density, kind="stable"):
        dry = np.flatnonzero(touching[unit] & (peaks >= 0))
        if not dry.size:
            peaks[unit] = unit
            continue
        peaks[unit] = peaks[dry[density[dry].argmax()]]
        met = np.unique(peaks[dry])
        shallow = met[density[unit] >= valley * density[met]]
        peaks[np.isin(peaks, shallow)] = met[density[met].argmax()]
    return peaks
