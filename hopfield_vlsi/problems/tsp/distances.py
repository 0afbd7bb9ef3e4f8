"""Distances between cities, and how many cities there may be."""

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, numbers
from hopfield_vlsi.errors import InputError

MAX_CITIES = 2000
"""The most cities that an instance may hold, for reading it and measuring tours."""
MAX_CIRCUIT_CITIES = 200
"""The most that get a network: it has n^2 neurons, and the time to run it grows faster than n^3."""
EARTH_RADIUS = 6371.0088
"""The mean radius, in kilometres."""


def check_count(cities: int, most: int = MAX_CITIES) -> int:
    if not 3 <= cities <= most:
        raise InputError(f"the instance has {cities:,} cities; give from 3 to {most:,}")
    return cities


def checked_coordinates(given: ArrayLike) -> Array:
    """Return shape (n, axes). A flat list is cities on a line."""
    points = numbers("coordinates", given)
    points = points.reshape(-1, 1) if points.ndim < 2 else points
    if points.ndim != 2 or not 1 <= points.shape[1] <= 3:
        raise InputError(
            f"coordinates have the shape {points.shape}; give a row of x, y and perhaps z for each city, "
            "or pass a matrix as distances"
        )
    check_count(len(points))
    return points


def checked_distances(given: ArrayLike) -> Array:
    """Return shape (n, n) with zeros on the diagonal, where files often put a large or infinite number."""
    try:
        matrix = np.array(given)
    except ValueError:
        raise InputError("the rows of distances differ in length; give a square matrix") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"distances have the shape {matrix.shape}; give one row and one column per city")
    check_count(len(matrix))
    np.fill_diagonal(matrix, 0)
    return numbers("distances", matrix, "non-negative")


def gaps(points: Array) -> Array:
    """Return how far apart `points` of shape (n, axes) are along each axis, shape (n, n, axes)."""
    return np.abs(points[:, None] - points)


def straight(points: Array) -> Array:
    """Return Euclidean distances, shape (n, n)."""
    with np.errstate(over="ignore"):
        return np.linalg.norm(gaps(points), axis=-1)


def central_angles(places: Array) -> Array:
    """Return the angles on a sphere between `places`, each a latitude and a longitude; all in radians."""
    across, along = np.moveaxis(np.sin(gaps(places) / 2) ** 2, -1, 0)
    cosines = np.cos(places[:, 0])
    return 2 * np.arcsin(np.sqrt(np.clip(across + np.outer(cosines, cosines) * along, 0, 1)))
