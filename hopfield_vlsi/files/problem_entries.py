"""A built-in problem as the keys of ``[problem]``, from which `read_problem` builds it again."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.problem import Problem
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.assignment import Assignment
from hopfield_vlsi.problems.constrained import Constrained
from hopfield_vlsi.problems.ising import Ising
from hopfield_vlsi.problems.lp import LinearProgram
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.problems.qubo import Qubo
from hopfield_vlsi.problems.tsp.distances import straight
from hopfield_vlsi.problems.tsp.problem import TSP

type Entries = dict[str, Any]
type Store = Callable[[Any], Any]
"""Returns a table as lists, or writes it to a file and returns that file's name."""

_KINDS = {TSP, MaxCut, Ising, Qubo, Constrained, Assignment, Memory, ADC, LinearProgram}
_KEYS = {"adjacency": "graph", "coordinates": "cities"}


def problem_entries(problem: Any, store: Store) -> Entries | None:
    """Return the keys, which are the problem's arguments. A design file can name no class of the user's."""
    if type(problem) not in _KINDS:
        return None
    arguments = {key.name: getattr(problem, key.name) for key in fields(problem) if key.init and key.repr}
    entries = {"kind": "lp" if isinstance(problem, LinearProgram) else type(problem).__name__.lower()}
    for name, value in (arguments | _restated(problem, store)).items():
        if value is not None and 0 not in np.shape(value):
            is_table = np.ndim(value) > 1 and not isinstance(value, list)
            plain = bool(value) if name == "maximize" else value
            entries[_KEYS.get(name, name)] = store(value) if is_table else np.asarray(plain).tolist()
    return entries


def _restated(problem: Problem, store: Store) -> Entries:
    """Return the arguments that a file states otherwise than the problem holds them."""
    match problem:
        case Assignment():
            return {}
        case Constrained() if not problem.b_eq.size:
            return {"linear": None, "a_eq": np.zeros((1, problem.size)), "b_eq": [0], "penalty": None}
        case Constrained():
            # The matrix holds the linear terms already. An equality with no terms has a default penalty of 0,
            # which cannot be given and has no effect.
            return {"linear": None, "penalty": np.where(problem.penalty > 0, problem.penalty, 1.0)}
        case Memory():
            return _memory(problem, store)
        case TSP():
            return _tsp(problem)
    return {}


def _memory(problem: Memory, store: Store) -> Entries:
    patterns = store(problem.patterns.reshape(-1, *problem.shape).astype(np.int8))
    cues = problem.clean_cues
    return {
        "patterns": patterns,
        "layout": "rows" if isinstance(patterns, str) and len(problem.shape) == 1 else None,
        "cue": None if np.array_equal(cues, problem.patterns) else _cues(cues, problem.shape, store),
    }


def _cues(cues: Array, shape: tuple[int, ...], store: Store) -> Any:
    """Unknown pixels are NaN in a file and ``?`` in text art, since a 0 among ones would read as off."""
    pictures = np.where(cues == 0, np.nan, cues).reshape(len(cues), -1, shape[-1])
    if isinstance(stored := store(pictures), str) or cues.all():
        return stored
    marks = np.select([pictures > 0, pictures < 0], ["#", "."], "?")
    return "\n".join("".join("".join(row) + "\n" for row in picture) for picture in marks)


def _tsp(problem: TSP) -> Entries:
    points, distances = problem.coordinates, problem.distances
    if np.triu(distances).any() != np.tril(distances).any():
        raise UnsupportedError("a design file mirrors a triangle of distances; give one way back above zero")
    if points is None:
        return {}
    is_straight = np.array_equal(straight(points), distances)
    return {"coordinates": points.tolist(), "distances": None if is_straight else distances}
