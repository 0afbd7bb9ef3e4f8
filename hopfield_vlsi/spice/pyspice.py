"""The one place that uses PySpice: for its elements, never its units, simulator or parser."""

import warnings
from collections.abc import Iterable
from typing import Any

from hopfield_vlsi.spice.amplifiers import Subcircuit
from hopfield_vlsi.spice.parts import DIGITS, Part

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # its docstrings' backslashes
    from PySpice.Spice.Netlist import Circuit, Netlist, SubCircuit


def circuit(title: str, subcircuits: Iterable[Subcircuit], parts: Iterable[Part]) -> Any:
    """Return a PySpice ``Circuit``."""
    built = _filled(Circuit(title), parts)
    for definition in subcircuits:
        built.subcircuit(_subcircuit(definition))
    return built


def subcircuit_text(definition: Subcircuit) -> str:
    return _text(_subcircuit(definition))


def parts_text(parts: Iterable[Part]) -> str:
    return _text(_filled(Netlist(), parts))


def _subcircuit(definition: Subcircuit) -> Any:
    empty = SubCircuit(definition.name, *definition.pins, **dict(definition.parameters))
    return _filled(empty, definition.parts)


def _filled(netlist: Any, parts: Iterable[Part]) -> Any:
    for name, nodes, value, parameters in parts:
        kind, label = name[0], name[1:]
        value = value if isinstance(value, str) else _rounded(value)
        if kind == "X":
            netlist.X(label, value, *nodes, **{key: _rounded(number) for key, number in parameters})
        elif kind == "B":
            quantity, formula = str(value).split("=", 1)
            netlist.B(label, *nodes, **{quantity: formula})
        else:
            getattr(netlist, "VCVS" if kind == "E" else kind)(label, *nodes, value)
    return netlist


def _rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def _text(netlist: Any) -> str:
    return "\n".join(line.rstrip() for line in str(netlist).splitlines() if line)
