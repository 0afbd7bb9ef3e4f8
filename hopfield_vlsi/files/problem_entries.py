"""A built-in problem as the keys of ``[problem]``, from which `read_problem` builds it again."""

from collections.abc import Callable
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
from hopfield_vlsi.problems.spins import SpinProblem
from hopfield_vlsi.problems.tsp.distances import straight
from hopfield_vlsi.problems.tsp.problem import TSP

type Entries = dict[str, Any]
type Store = Callable[[Any], Any]
"""Returns a table as lists, or writes it to a file and returns that file's name."""


def problem_entries(problem: Problem, store: Store) -> Entries | None:
    """Return the keys, or None for a class of the user's own, which no design file can name."""
    if type(problem) not in _KINDS:
        return None
    kind, entries = _KINDS[type(problem)]
    return {"kind": kind} | {
        key: value for key, value in entries(problem, store).items() if value is not None
    }


def _annealing(problem: SpinProblem) -> Entries:
    return {key: getattr(problem, key) for key in ("names", "anneal", "noise", "optimum", "tau")}


def _maxcut(problem: MaxCut, store: Store) -> Entries:
    return {"graph": store(problem.adjacency)} | _annealing(problem)


def _ising(problem: Ising, store: Store) -> Entries:
    return {"couplings": store(problem.couplings), "field": problem.field.tolist()} | _annealing(problem)


def _qubo(problem: Qubo, store: Store) -> Entries:
    return {"matrix": store(problem.matrix), "maximize": problem.sense < 0} | _annealing(problem)


def _constrained(problem: Constrained, store: Store) -> Entries:
    # The default penalty of an equality with no terms is 0, which cannot be given and has no effect.
    penalty = np.where(problem.penalty > 0, problem.penalty, 1.0).tolist()
    equalities = {"a_eq": store(problem.a_eq), "b_eq": problem.b_eq.tolist(), "penalty": penalty}
    return _qubo(problem, store) | equalities


def _assignment(problem: Assignment, store: Store) -> Entries:
    return {"costs": store(problem.costs), "maximize": problem.sense < 0} | _annealing(problem)


def _memory(problem: Memory, store: Store) -> Entries:
    patterns = store(problem.patterns.reshape(-1, *problem.shape).astype(np.int8))
    cues = problem.clean_cues
    return {
        "patterns": patterns,
        "layout": "rows" if isinstance(patterns, str) and len(problem.shape) == 1 else None,
        "cue": None if np.array_equal(cues, problem.patterns) else _cues(cues, problem.shape, store),
        "rule": problem.rule,
        "noise": float(problem.noise),
        "seed": problem.seed,
        "gain": problem.network.gain[0].item(),
        "tau": problem.network.tau[0].item(),
    }


def _cues(cues: Array, shape: tuple[int, ...], store: Store) -> Any:
    """Unknown pixels are NaN in a file and ``?`` in text art, since a 0 among ones would read as off."""
    pictures = np.where(cues == 0, np.nan, cues).reshape(len(cues), -1, shape[-1])
    if isinstance(stored := store(pictures), str) or cues.all():
        return stored
    marks = np.select([pictures > 0, pictures < 0], ["#", "."], "?")
    return "\n".join("".join("".join(row) + "\n" for row in picture) for picture in marks)


def _adc(problem: ADC, store: Store) -> Entries:
    return {"bits": problem.bits, "input": problem.input, "tau": problem.network.tau[0].item()}


def _lp(problem: LinearProgram, store: Store) -> Entries:
    entries: Entries = {"c": problem.c.tolist()}
    for a, b in ("a_ub", "b_ub"), ("a_eq", "b_eq"):
        if getattr(problem, b).size:
            entries |= {a: store(getattr(problem, a)), b: getattr(problem, b).tolist()}
    entries |= {"bounds": store(problem.bounds), "maximize": problem.sense < 0}
    return entries | {key: getattr(problem, key) for key in ("offset", "names", "duration", "tau")}


def _tsp(problem: TSP, store: Store) -> Entries:
    points, distances = problem.coordinates, problem.distances
    if np.triu(distances).any() != np.tril(distances).any():
        raise UnsupportedError("a design file mirrors a triangle of distances; give one way back above zero")
    is_straight = points is not None and np.array_equal(straight(points), distances)
    return {
        "cities": None if points is None else points.tolist(),
        "distances": None if is_straight else store(distances),
    } | {key: getattr(problem, key) for key in ("names", "formulation", "anneal", "optimum", "tau")}


_KINDS: dict[type, tuple[str, Callable[[Any, Store], Entries]]] = {
    TSP: ("tsp", _tsp),
    MaxCut: ("maxcut", _maxcut),
    Ising: ("ising", _ising),
    Qubo: ("qubo", _qubo),
    Constrained: ("constrained", _constrained),
    Assignment: ("assignment", _assignment),
    Memory: ("memory", _memory),
    ADC: ("adc", _adc),
    LinearProgram: ("lp", _lp),
}
