"""The parts on each summing node, sorted by what they do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.auditing.intake import Intake
from hopfield_vlsi.auditing.outputs import Output, Survey, follows_input, straight_line
from hopfield_vlsi.auditing.probing import Waveforms
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.branches import Branch
from hopfield_vlsi.spice.listing import Element

_SLIGHT = 0.02
_OFFSET_AMPERES = 5e-8
_OFFSET_VOLTS = 0.05  # less than this at the far end of a resistor is an op-amp's offset, and no supply


class Term(NamedTuple):
    """A branch's share of a sum: a bias resistor's siemens count `factor` volts each."""

    branch: Branch
    factor: float = 1.0

    @property
    def value(self) -> float:
        return self.factor * self.branch.admittance


def parts_of(terms: Iterable[Term]) -> list[Element]:
    return [part for term in terms for part in term.branch.elements]


def total(terms: Sequence[Term]) -> float:
    return sum((term.value for term in terms), 0.0)


@dataclass(frozen=True, eq=False)
class Row:
    """Signs are the design's: `synapses` go by source neuron and the sign of their weight.

    `loading` is the leak through parts that are there for something else, such as bias resistors.
    `bridges` lead to another neuron's node. `hidden` is the amperes and siemens that unlisted devices add.
    Amperes too small to tell from an amplifier's own are `faint`, and no `bias`.
    """

    synapses: dict[tuple[int, int], list[tuple[Output, Branch]]] = field(default_factory=dict)
    leak: list[Term] = field(default_factory=list)
    loading: list[Term] = field(default_factory=list)
    bias: list[Term] = field(default_factory=list)
    capacitors: list[Term] = field(default_factory=list)
    bridges: list[tuple[str, Branch]] = field(default_factory=list)
    faint: list[Term] = field(default_factory=list)
    hidden: tuple[float, float] = (0.0, 0.0)

    def siemens(self, key: tuple[int, int]) -> float:
        return sum(branch.admittance for _, branch in self.synapses.get(key, ()))


def read_row(wiring: Wiring, survey: Survey, i: int, tolerances: Tolerances, intake: Intake | None) -> Row:
    summing, sign = wiring.summing[i], wiring.sign
    row = Row(hidden=_hidden(survey.sweep, i, intake))
    row.bias.extend(Term(source, sign) for source in wiring.currents[summing])
    for node, branch in wiring.capacitors[summing].items():
        if wiring.passive or node == wiring.state[i]:
            row.capacitors.extend(map(Term, branch.side_by_side))
    for node, branch in wiring.resistors[summing].items():
        output = survey.outputs.get(node)
        if output and output.neuron is not None and output.sign:
            row.synapses.setdefault((output.neuron, sign * output.sign), []).append((output, branch))
        elif node == wiring.state[i]:
            row.leak.append(Term(branch))
        elif node in wiring.neuron_at:
            row.bridges.append((node, branch))
        elif node not in wiring.devices and node not in wiring.supplies and len(wiring.resistors[node]) == 1:
            # A current source in series with the resistor.
            row.bias.extend(Term(source, sign) for source in wiring.currents[node])
        else:
            volts, slope = _far_end(wiring, survey, node, i)
            if abs(volts) > (0 if node in wiring.supplies else _OFFSET_VOLTS):
                row.bias.append(Term(branch, sign * volts))
            if wiring.passive and abs(1 - slope) > 1e-6:
                for part in branch.side_by_side:
                    plain = wiring.supplies.get(node) == 0 and not _is_input_resistance(wiring, part, i)
                    (row.leak if plain else row.loading).append(Term(part, 1 - slope))
    _add_devices(row, survey, i, tolerances, intake is not None)
    return row


def _is_input_resistance(wiring: Wiring, part: Branch, i: int) -> bool:
    """Whether a resistor to ground is inside the amplifier, and far too large to be the node's leak."""
    node, instance = wiring.summing[i], part.elements[0].instance
    inside = instance and any(device.instance == instance for device in wiring.devices.get(node, []))
    return bool(inside) and part.admittance < _SLIGHT * sum(
        b.admittance for b in wiring.resistors[node].values()
    )


def _far_end(wiring: Wiring, survey: Survey, node: str, i: int) -> tuple[float, float]:
    """Return the volts and slope of a node that is no output."""
    if node in wiring.supplies:
        return wiring.supplies[node], 0.0
    line = straight_line(survey.sweep, node, i)
    if line is None or (line[1] and node in wiring.devices and not follows_input(survey.sweep, node)):
        raise InputError(
            f"{node} feeds {wiring.summing[i]}, and it is not clear whose output it is; "
            "name the outputs too, as in --nodes 'sum{i},out{i},outb{i}', or in a map file"
        )
    return line


def _hidden(sweep: Waveforms, i: int, intake: Intake | None) -> tuple[float, float]:
    wiring = sweep.wiring
    if i in wiring.held or not wiring.loads(wiring.summing[i]):
        return 0.0, 0.0
    u = sweep.volts([wiring.state[i]])[:, 0]
    listed = sweep.inflows(i).sum(axis=1) + wiring.amperes(i) - (intake.amperes(i, u) if intake else 0.0)
    middle = slice(len(listed) // 4, -len(listed) // 4)
    slope, amperes = np.polyfit(u[middle], -(sweep.injected[:, i] + listed)[middle], 1)
    return float(amperes), float(-slope)


def _add_devices(row: Row, survey: Survey, i: int, tolerances: Tolerances, modelled: bool) -> None:
    """Count what a current mirror or a behavioural source supplies, but not a small base current."""
    wiring = survey.sweep.wiring
    if not (loads := wiring.loads(wiring.summing[i])):
        return
    device = max(loads, key=lambda element: (element not in wiring.inner, element.kind in "rbgf"))
    siemens = sum(branch.admittance for branch in wiring.resistors[wiring.summing[i]].values())
    exact = device.kind in "rbgf" and device not in wiring.inner and not modelled
    least = siemens * (1e-6 if exact else tolerances.curve)
    amperes, leak = row.hidden
    slight = least * 2 * survey.unit[i]
    if device.instance:  # a macromodel writes its input offset current as a source
        inside = (term for term in row.bias if term.branch.elements[0].instance == device.instance)
        for term in [term for term in inside if abs(term.value) < min(slight, _OFFSET_AMPERES)]:
            row.bias.remove(term)
    (row.bias if abs(amperes) > slight else row.faint).append(Term(Branch(amperes, device), wiring.sign))
    if abs(leak) > least:
        row.leak.append(Term(Branch(leak, device), wiring.sign))
