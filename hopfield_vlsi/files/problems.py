"""The ``[problem]`` section of a design; docs/problems.md lists its keys."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.problem import Problem
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.doubts import within_design
from hopfield_vlsi.files.edges import couplings_and_field, read_ising, read_named_graph, read_qubo
from hopfield_vlsi.files.patterns import Layout, read_cues, read_patterns
from hopfield_vlsi.files.pictures import parse_art
from hopfield_vlsi.files.programs import read_lp
from hopfield_vlsi.files.qubo_formats import states_spins
from hopfield_vlsi.files.section import REQUIRED, Section
from hopfield_vlsi.files.tables import delimited_text
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.assignment import Assignment
from hopfield_vlsi.problems.constrained import Constrained
from hopfield_vlsi.problems.ising import Ising
from hopfield_vlsi.problems.lp import LinearProgram
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.problems.memory import RULES, Memory
from hopfield_vlsi.problems.qubo import Qubo
lazy from hopfield_vlsi.files.cities import tsp_from_section

_ANNEALING = ("anneal", "noise", "optimum")


def read_problem(section: Section) -> Problem:
    if "kind" not in section:
        with section.located():
            raise InputError(f"kind is missing; choose from {', '.join(_KINDS)}")
    with within_design(section.file):
        return _KINDS[section.choice("kind", _KINDS)](section)


def _settings(section: Section, keys: tuple[str, ...], numbers: tuple[str, ...]) -> dict[str, Any]:
    """Refuse unknown keys, and return those of the optional `numbers`, and tau, that the section gives."""
    section.allow("kind", *keys, *numbers, "tau")
    units = dict.fromkeys(numbers, "") | {"tau": "s"}
    return {key: section.quantity(key, unit) for key, unit in units.items() if key in section}


def _build(
    section: Section, problem: Callable[..., Problem], given: tuple[Any, ...], settings: dict[str, Any]
) -> Problem:
    with section.located():
        return problem(*given, **settings)


def _system(section: Section, a: str, b: str, default: Any = None) -> tuple[Any, Any]:
    table = section.table(a, default)
    return table and table.values, section.vector(b, default=default)


def _maxcut(section: Section) -> Problem:
    settings = _settings(section, ("graph", "names"), _ANNEALING)
    if section.is_file("graph"):
        graph, settings["names"] = read_named_graph(section.path("graph"))
    else:
        graph = section.matrix("graph")
    settings["names"] = section.texts("names", settings.get("names"))
    return _build(section, MaxCut, (graph,), settings)


def _ising(section: Section) -> Problem:
    settings = _settings(section, ("couplings", "field", "names"), _ANNEALING)
    if section.is_file("couplings"):
        graph, settings["names"] = read_named_graph(section.path("couplings"))
        couplings, field = couplings_and_field(graph)
    else:
        couplings, field = section.matrix("couplings"), np.zeros(())
    settings["names"] = section.texts("names", settings.get("names"))
    if "field" in section and field.any():
        with section.located("field"):
            raise InputError("the couplings' diagonal gives a field too; keep one of the two")
    return _build(section, Ising, (couplings, section.vector("field", default=field)), settings)


def _qubo(section: Section) -> Problem:
    settings = _settings(section, ("matrix", "index", "maximize"), _ANNEALING)
    maximize = section.flag("maximize", None)
    if not section.is_file("matrix"):
        return _build(section, Qubo, (section.matrix("matrix"), bool(maximize)), settings)
    path, index = section.path("matrix"), section.integer("index", None, least=1)
    if not maximize and index in (None, 1) and states_spins(delimited_text(path) or ""):
        return _build(section, Ising, read_ising(path), settings)
    return _build(section, Qubo, read_qubo(path, index, maximize), settings)


def _constrained(section: Section) -> Problem:
    settings = _settings(section, ("matrix", "linear", "a_eq", "b_eq", "maximize", "penalty"), _ANNEALING)
    objective = section.matrix("matrix", default=None), section.vector("linear", default=None)
    given = *objective, *_system(section, "a_eq", "b_eq", REQUIRED), section.flag("maximize", False)
    return _build(
        section, Constrained, given, settings | {"penalty": section.vector("penalty", default=None)}
    )


def _assignment(section: Section) -> Problem:
    settings = _settings(section, ("costs", "maximize"), _ANNEALING)
    return _build(section, Assignment, (section.matrix("costs"), section.flag("maximize", False)), settings)


def _memory(section: Section) -> Problem:
    settings = _settings(section, ("patterns", "layout", "cue", "rule", "seed"), ("noise", "gain"))
    layout: Any = section.choice("layout", get_args(Layout), None)
    patterns = _pictures(section, "patterns", lambda paths: read_patterns(paths, layout))
    cue = (
        _pictures(section, "cue", lambda paths: read_cues(paths, patterns.shape[1:]))
        if "cue" in section
        else None
    )
    if layout is None and cue is not None and cue.size % patterns[0].size:
        # A cue as long as one row shows that square tables are not pictures.
        patterns = _pictures(section, "patterns", lambda paths: read_patterns(paths, "rows"))
    given = patterns, cue, section.choice("rule", RULES, "hebb")
    return _build(section, Memory, given, settings | {"seed": section.integer("seed", 0)})


def _pictures(section: Section, key: str, read: Callable[[list[Path]], Array]) -> Array:
    """Return inline text art or numbers, or what one file or a list of files holds."""
    value = section.get(key, lambda value: value)
    if isinstance(value, str) and "\n" in value:
        return section.get(key, parse_art)
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
        return np.atleast_2d(section.matrix(key))
    return read(section.get(key, lambda _: list(map(section.relative, names))))


def _adc(section: Section) -> Problem:
    settings = _settings(section, ("bits",), ("input",))
    return _build(section, ADC, (section.integer("bits", 4, least=1),), settings)


def _lp(section: Section) -> Problem:
    if "file" in section:
        settings = _settings(section, ("file", "maximize"), ("duration",))
        direction = {"maximize": section.flag("maximize")} if "maximize" in section else {}
        return _build(section, read_lp, (section.path("file"),), settings | direction)
    keys = "c", "a_ub", "b_ub", "a_eq", "b_eq", "bounds", "maximize", "names", "file"
    settings = _settings(section, keys, ("duration", "offset")) | {"names": section.texts("names", None)}
    systems = *_system(section, "a_ub", "b_ub"), *_system(section, "a_eq", "b_eq")
    bounds = section.table("bounds").values if "bounds" in section else None
    return _build(
        section,
        LinearProgram,
        (section.vector("c"), *systems, bounds, section.flag("maximize", False)),
        settings,
    )


def _tsp(section: Section) -> Problem:
    return tsp_from_section(section)


_KINDS: dict[str, Callable[[Section], Problem]] = {
    "tsp": _tsp,
    "maxcut": _maxcut,
    "ising": _ising,
    "qubo": _qubo,
    "constrained": _constrained,
    "assignment": _assignment,
    "memory": _memory,
    "recall": _memory,
    "adc": _adc,
    "lp": _lp,
}
