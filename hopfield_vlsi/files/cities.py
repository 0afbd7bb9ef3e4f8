"""Travelling-salesman instances from TSPLIB files, tables of coordinates and matrices of distances."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array, dimensions
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.section import Section
from hopfield_vlsi.files.table import Table, counts
from hopfield_vlsi.files.tables import delimited_text, read_matrix, read_table
from hopfield_vlsi.files.text import located
from hopfield_vlsi.files.tsplib import SIGNATURE, parse_tsplib
from hopfield_vlsi.problems.tsp.distances import (
    EARTH_RADIUS,
    central_angles,
    checked_coordinates,
    checked_distances,
)
from hopfield_vlsi.problems.tsp.problem import FORMULATIONS, TSP

MAX_BYTES = 100_000_000
_AXES = {"x": "x", "y": "y", "z": "z", "lat": "lat(itude)?", "lon": "lon(g|gitude)?|lng"}


def read_tsp(path: str | Path) -> TSP:
    """Read a TSPLIB file, a table of coordinates with or without names, or a matrix of distances.

    Returns
    -------
    TSP
        With distances in the file's own unit, or in kilometres from latitudes and longitudes.

    Examples
    --------
    >>> np.savetxt("cities.csv", ["name,x,y", "A,0,0", "B,3,0", "C,3,4"], "%s")
    >>> hv.read_tsp("cities.csv").length([0, 1, 2])
    12.0
    """
    with located(path):
        if (text := delimited_text(path, MAX_BYTES)) and SIGNATURE.search(text):
            return parse_tsplib(text)
        table = read_table(path)
        if _is_matrix(table):
            # An infinite diagonal is usual here, and no other matrix may have one.
            return _from_matrix(table.values if np.isinf(table.values).any() else read_matrix(path), table)
        return _from_coordinates(table)


def tsp_from_section(section: Section) -> TSP:
    """Read ``[problem]`` with ``kind = "tsp"``."""
    section.allow("kind", "cities", "distances", "names", "formulation", "anneal", "optimum", "tau")
    with section.located():
        if "cities" in section:
            is_file = section.is_file("cities")
            problem = read_tsp(section.path("cities")) if is_file else TSP(section.matrix("cities"))
        elif "distances" not in section:
            raise InputError("give either cities, as a file or a list of coordinates, or distances")
        if "distances" in section:
            roads = _from_matrix(section.matrix("distances"), section.table("distances"))
            problem = replace(problem, distances=roads.distances) if "cities" in section else roads
        return replace(
            problem,
            names=section.texts("names", problem.names),
            formulation=section.choice("formulation", FORMULATIONS, problem.formulation),
            anneal=section.quantity("anneal", default=None),
            optimum=section.quantity("optimum", default=None),
            tau=section.quantity("tau", "s", problem.tau),
        )


def _is_matrix(table: Table) -> bool:
    """Whether a table that is square, but for any numbering, holds distances and not a few cities' places."""
    rows, columns = table.values.shape
    if abs(rows - columns) > 1 or min(rows, columns) < 3:
        return False
    if table.row_labels and set(table.row_labels) == set(table.column_labels or ()):
        return True
    is_wide = min(rows, columns) > 4
    has_blank_diagonal = set(table.values[-3:, -3:].diagonal()) in ({0}, {table.values.max()})
    # Cities may be called X and Y too.
    return (is_wide and has_blank_diagonal) if _axes(table) else (is_wide or has_blank_diagonal)


def _from_matrix(given: Any, labels: Table) -> TSP:
    """One triangle stands for both."""
    matrix = checked_distances(given.toarray() if sparse.issparse(given) else given)
    if not (np.triu(matrix).any() and np.tril(matrix).any()):
        matrix = matrix + matrix.T
    names = labels.row_labels or labels.column_labels
    return TSP(distances=matrix, names=names and names[-len(matrix) :])


def _axes(table: Table) -> dict[str, int]:
    """Return the columns headed x, y and perhaps z, or else latitude and longitude; or none."""
    found: dict[str, int] = {}
    for column, label in enumerate(table.column_labels or ()):
        words = re.findall("[a-z]+", re.sub("coord[a-z]*|pos[a-z]*", " ", label.lower()))
        for axis, pattern in _AXES.items():
            if any(re.fullmatch(pattern, word) for word in words):
                found.setdefault(axis, column)
    for axes in ("x", "y", "z"), ("x", "y"), ("lon", "lat"):
        if all(axis in found for axis in axes):
            return {axis: found[axis] for axis in axes}
    return {}


def _from_coordinates(table: Table) -> TSP:
    if len(table.values) == 2 < table.values.shape[1]:
        table = table.transposed()
    axes = _axes(table)
    if not axes:
        return TSP(_unnamed_axes(table), names=table.row_labels)
    points = checked_coordinates(table.values[:, list(axes.values())])
    if "lat" not in axes:
        return TSP(points, names=table.row_labels)
    if (beyond := np.flatnonzero(np.abs(points[:, 1]) > 90)).size:
        raise InputError(
            f"city {beyond[0]} has the latitude {points[beyond[0], 1]:g}; give -90 to 90 degrees"
        )
    kilometres = EARTH_RADIUS * central_angles(np.radians(points[:, ::-1]))
    return TSP(points, kilometres, names=table.row_labels)


def _unnamed_axes(table: Table) -> Array:
    """Return columns that can only be coordinates: others might be numbers of cities, demands or edges."""
    values = (table.without_index() if table.values.shape[1] > 2 else table).values
    if values.shape[1] == 2:
        return values
    if (
        values.shape[1] == 3
        and not table.column_labels
        and (values[:, 0] % 1).any()
        and not counts(values[:, 2])
    ):
        return values
    raise InputError(
        f"it has {dimensions(table.values.shape)} values; head the coordinates x and y (and z), or "
        "latitude and longitude, or give a square matrix of distances with zeros on its diagonal"
    )
