"""The one place that uses PySpice: for its elements, never its units, simulator or parser."""

import warnings
from collections.abc import Iterable
from typing import Any

from hopfield_vlsi.spice.amplifiers import Subcircuit
from hopfield_vlsi.spice.parts import Part, rounded

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # its docstrings' backslashes
    from PySpice.Spice.Netlist import Circuit, Netlist, SubCircuit


def circuit(
    title: str, subcircuits: Iterable[Subcircuit], parts: Iterable[Part], raw: str, charged: dict[str, float]
) -> Any:
    """Return a PySpice ``Circuit`` with the `raw` lines, and with volts on the `charged` capacitors."""
    built = _filled(Circuit(title), parts)
    built.raw_spice = raw
    for name, volts in charged.items():
        built[name].initial_condition = rounded(volts)
    for definition in subcircuits:
        built.subcircuit(_subcircuit(definition))
    return built


def subcircuit_lines(definition: Subcircuit) -> list[str]:
    return [line.rstrip() for line in str(_subcircuit(definition)).splitlines() if line]


def part_lines(parts: Iterable[Part]) -> list[str]:
    return [str(element).rstrip() for element in _filled(Netlist(), parts).elements]


def _subcircuit(definition: Subcircuit) -> Any:
    empty = SubCircuit(definition.name, *definition.pins, **dict(definition.parameters))
    return _filled(empty, definition.parts)


def _filled(netlist: Any, parts: Iterable[Part]) -> Any:
    for name, nodes, value, parameters in parts:
        kind, label = name[0], name[1:]
        value = value if isinstance(value, str) else rounded(value)
        if kind == "X":
            netlist.X(label, value, *nodes, **{key: rounded(number) for key, number in parameters})
        elif kind == "B":
            quantity, formula = str(value).split("=", 1)
            netlist.B(label, *nodes, **{quantity: formula})
        else:
            getattr(netlist, "VCVS" if kind == "E" else kind)(label, *nodes, value)
    return netlist
