"""TSPLIB files: every edge weight type and matrix format of Reinelt's TSPLIB95, symmetric or not."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import inf, isfinite

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.files.text import located
from hopfield_vlsi.problems.tsp.distances import central_angles, check_count, gaps, straight
from hopfield_vlsi.problems.tsp.problem import TSP

SIGNATURE = re.compile(r"^\W*(DIMENSION\W+\d|EDGE_WEIGHT_|NODE_COORD_)", re.IGNORECASE | re.MULTILINE)
"""Found in every TSPLIB file, and in no table."""

_KEYWORD = re.compile(r"([A-Za-z]\w*)\s*(:?)\s*(.*)")
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")


def _nearest(lengths: Array) -> Array:
    return np.floor(lengths + 0.5)


def _geographical(points: Array) -> Array:
    """Coordinates are degrees.minutes. The rounded pi is part of the definition."""
    degrees = np.trunc(points)
    radians = 3.141592 * (degrees + 5 * (points - degrees) / 3) / 180
    return np.floor(6378.388 * central_angles(radians) + 1)


def _diffractometer(speeds: ArrayLike, points: Array) -> Array:
    """The time that the slowest of three motors takes; the first may turn either way round."""
    turns = gaps(points)
    turns[..., 0] = np.minimum(turns[..., 0], np.abs(turns[..., 0] - 360))
    return _nearest(100 * (turns / speeds).max(axis=-1))


# Each type's number of coordinates, and its distances.
_METRICS: dict[str, tuple[int, Callable[[Array], Array]]] = {
    **{f"EUC_{k}D": (k, lambda points: _nearest(straight(points))) for k in (2, 3)},
    **{f"MAN_{k}D": (k, lambda points: _nearest(gaps(points).sum(axis=-1))) for k in (2, 3)},
    **{f"MAX_{k}D": (k, lambda points: _nearest(gaps(points).max(axis=-1))) for k in (2, 3)},
    "CEIL_2D": (2, lambda points: np.ceil(straight(points))),
    "ATT": (2, lambda points: np.ceil(np.sqrt((gaps(points) ** 2).sum(axis=-1) / 10))),
    "GEO": (2, _geographical),
    "XRAY1": (3, partial(_diffractometer, [1, 1, 1])),
    "XRAY2": (3, partial(_diffractometer, [1.25, 1.5, 1.15])),
}

# The cells that each format lists, in order. One triangle by columns is the other by rows.
_FORMATS: dict[str, Callable[[int], tuple[Array, ...]]] = {
    "FULL_MATRIX": lambda n: np.divmod(np.arange(n * n), n),
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), partial(np.triu_indices, k=1)),
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), partial(np.tril_indices, k=-1)),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), np.triu_indices),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), np.tril_indices),
}


@dataclass(frozen=True)
class _Entry:
    """A keyword's line and value, or a section's line and its numbered lines of data."""

    line: int
    value: str = ""
    rows: list[tuple[int, str]] = field(default_factory=list)

    @property
    def last_line(self) -> int:
        return self.rows[-1][0] if self.rows else self.line


@dataclass(frozen=True)
class _File:
    entries: dict[str, _Entry]
    last_line: int

    def __getitem__(self, key: str) -> _Entry:
        if key not in self.entries:
            raise InputError(f"line {self.last_line}: the file ends with no {key}; add it")
        return self.entries[key]

    def choice(self, key: str, known: tuple[str, ...]) -> str:
        """Return the first word of a value: real files have remarks after it."""
        entry = self[key]
        word = entry.value.upper().partition(" ")[0]
        if word not in known:
            with located(f"line {entry.line}"):
                raise unknown(key, word, known)
        return word


def parse_tsplib(text: str) -> TSP:
    """Return the instance in `text`, its cities in the order of the file."""
    file = _split(text)
    if "TYPE" in file.entries:
        file.choice("TYPE", ("TSP", "ATSP"))
    n = _dimension(file["DIMENSION"])
    kind = file.choice("EDGE_WEIGHT_TYPE", ("EXPLICIT", *_METRICS))
    if kind == "EXPLICIT":
        matrix = _matrix(file["EDGE_WEIGHT_SECTION"], file.choice("EDGE_WEIGHT_FORMAT", tuple(_FORMATS)), n)
        drawing = file.entries.get("DISPLAY_DATA_SECTION")
        nodes = _nodes(drawing, n, 2) if drawing else None
        return TSP(None if nodes is None else nodes[nodes[:, 0].argsort(), 1:], matrix)
    axes, metric = _METRICS[kind]
    points = _nodes(file["NODE_COORD_SECTION"], n, axes)[:, 1:]
    with np.errstate(over="ignore"):
        return TSP(points[:, ::-1] if kind == "GEO" else points, metric(points))


def _split(text: str) -> _File:
    entries: dict[str, _Entry] = {}
    section, number = None, 1
    for number, line in enumerate(map(str.strip, text.rstrip().split("\n")), 1):
        keyword = _KEYWORD.fullmatch(line)
        key = keyword[1].upper() if keyword else ""
        if key == "EOF":
            break
        if key in entries and key != "COMMENT":
            raise InputError(f"line {number}: {key} was given on line {entries[key].line} already; keep one")
        if keyword and key.endswith("_SECTION"):
            if key not in _SECTIONS:
                raise InputError(f"line {number}: the circuit solves a plain tour and cannot honour a {key}")
            section = entries[key] = _Entry(number, rows=[(number, keyword[3])] if keyword[3] else [])
        elif keyword and (keyword[2] or section is None):
            entries[key], section = _Entry(number, keyword[3]), None
        elif section and line and not line.startswith("#"):
            section.rows.append((number, line))
    return _File(entries, number)


def _dimension(entry: _Entry) -> int:
    with located(f"line {entry.line}"):
        if not re.fullmatch(r"[0-9]{1,30}", entry.value):
            raise InputError(f"DIMENSION is {entry.value!r:.40}; give the number of cities")
        return check_count(int(entry.value))


def _numbers(line: int, text: str, least: float = -inf) -> list[float]:
    try:
        values = list(map(float, text.split()))
    except ValueError:
        raise InputError(f"line {line}: {text!r:.60} is not numbers parted by spaces; correct it") from None
    if not isfinite(sum(values)) or min(values) < least:
        raise InputError(
            f"line {line}: {text!r:.60} is out of range; give finite numbers, and no negative distance"
        )
    return values


def _nodes(section: _Entry, n: int, axes: int) -> Array:
    """Return each city's number and coordinates, shape (n, 1 + axes)."""
    nodes: dict[float, list[float]] = {}
    for line, text in section.rows[: n + 1]:
        row = _numbers(line, text)
        if len(row) != 1 + axes:
            raise InputError(f"line {line}: {text!r:.60} should be a city's number and {axes} coordinates")
        if nodes.setdefault(row[0], row) is not row:
            raise InputError(f"line {line}: city {row[0]:g} is listed twice; give each its own number")
    _check_length(section, len(section.rows), n, "cities")
    return np.array(list(nodes.values()))


def _matrix(section: _Entry, layout: str, n: int) -> Array:
    rows, columns = _FORMATS[layout](n)
    count = sum(len(text.split()) for _, text in section.rows)
    _check_length(section, count, len(rows), f"distances in {layout}")
    values = np.concatenate([_numbers(line, text, least=0) for line, text in section.rows])
    matrix = np.zeros((n, n))
    matrix[columns, rows] = values
    matrix[rows, columns] = values
    return matrix


def _check_length(section: _Entry, found: int, wanted: int, what: str) -> None:
    if found != wanted:
        raise InputError(
            f"line {section.last_line}: the section ends after {found:,} {what} and DIMENSION calls for "
            f"{wanted:,}; correct DIMENSION, or see whether the file is whole"
        )
