"""How measured parts bend under the voltage that they work at, and whether the design's do."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.auditing.bench import Trial
from hopfield_vlsi.auditing.passives import Passive, Passives
from hopfield_vlsi.auditing.rows import Row, total
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.finding import Finding
from hopfield_vlsi.core.synapse import Synapse
from hopfield_vlsi.core.units import si
from hopfield_vlsi.spice.branches import Branch
from hopfield_vlsi.spice.listing import Element

_BOTH_WAYS = np.array([-1.0, 1.0])
_STRAIGHT = 1e-6


class _Place(NamedTuple):
    """A `branch` of a `neuron`'s row with `volts` across it. A synapse has a `source`."""

    branch: Branch
    volts: float
    neuron: int
    source: int | None = None


class Bend(NamedTuple):
    """Each part's share of its place's power, and its `slopes` both ways over that at rest, shape (P, 2)."""

    place: _Place
    parts: list[Element]
    shares: Array
    slopes: Array

    @property
    def size(self) -> float:
        """The share by which the whole's slope changes."""
        return float(np.abs(self.shares @ self.slopes - 1).max())

    def finding(self, law: Synapse, allowed: float) -> Finding | None:
        """A synapse must follow the design's `law`, and all else a straight line."""
        _, volts, i, j = self.place
        law = Synapse() if j is None else law
        wanted, found = law.slope(volts * _BOTH_WAYS), self.shares @ self.slopes
        errors = np.abs(found / wanted - 1)
        plain = self.size < _STRAIGHT and errors.max() > 10 * _STRAIGHT
        if errors.max() <= allowed and not plain:
            return None
        part = self.parts[np.argmax(self.shares * np.abs(self.slopes - wanted).max(axis=1))]
        way, role = errors.argmax(), f"on neuron {i}" if j is None else f"{j} into {i}"
        quantity = "capacitance" if part.kind == "c" else "slope"
        complaint = (
            f"is a plain resistor where the design has a {law.kind}"
            if plain
            else f"has {found[way]:.4g} times its {quantity} at rest with {si(volts, 'V')} across it, "
            f"for {wanted[way]:.4g} in the design"
        )
        return Finding(part.name, f"{part.name}, {role}, {complaint}", i, j)


def bends(passives: Passives, wiring: Wiring, rows: Sequence[Row], every_synapse: bool) -> list[Bend]:
    """One for each place that has a measured part, and for `every_synapse` if asked."""
    curved = {name: each for name, each in passives.measured.items() if not each.is_one_line}
    if not curved and not every_synapse:
        return []
    places = [
        (place, list(place.branch.stresses(place.volts)))
        for i, row in enumerate(rows)
        for place in _places(row, i)
        if (every_synapse and place.source is not None)
        or any(p.name in curved for p in place.branch.elements)
    ]
    tried = [(curved[p.name], v, place) for place, parts in places for p, v, _ in parts if p.name in curved]
    trials = [trial for passive, volts, _ in tried for trial in _trials(passive, volts, wiring)]
    results, slopes = iter(passives.bench.admittances(trials)), dict[str, Array]()
    for passive, _, place in tried:
        admittances = np.array([next(results) for _ in range(3)]) @ _counted(passive, wiring)
        rate = _rate(rows[place.neuron])
        low, rest, high = admittances.real + rate * admittances.imag
        slopes[passive.device.name] = np.array([low, high]) / rest
    return [
        Bend(
            place,
            [part for part, _, _ in parts],
            np.array([share for _, _, share in parts]),
            np.array([slopes.get(part.name, np.ones(2)) for part, _, _ in parts]),
        )
        for place, parts in places
    ]


def _places(row: Row, i: int) -> Iterator[_Place]:
    """A synapse has its output's swing across it, and the rest as far as the synapses can move the state."""
    amperes, swings = abs(total(row.bias)), [0.0]
    for (j, _), synapses in row.synapses.items():
        for output, branch in synapses:
            if output.curve:
                swings.append(abs(output.curve.swing))
                amperes += swings[-1] * branch.admittance
                yield _Place(branch, swings[-1], i, j)
    volts = min(amperes / (_siemens(row) or 1.0), max(swings))
    branches = {
        id(term.branch): term.branch for term in (*row.leak, *row.loading, *row.bias, *row.capacitors)
    }
    yield from (_Place(branch, volts, i) for branch in branches.values())


def _siemens(row: Row) -> float:
    return sum(map(row.siemens, row.synapses)) + total(row.leak + row.loading)


def _rate(row: Row) -> float:
    """The siemens that a farad is worth at the row's own speed."""
    return _siemens(row) / (total(row.capacitors) or np.inf) or 1.0


def _moving_port(passive: Passive, wiring: Wiring) -> int:
    ends = [node for node in passive.parts[0].nodes if node in passive.device.ports]
    return passive.device.ports.index(min(ends, key=lambda node: node in wiring.supplies))


def _trials(passive: Passive, volts: float, wiring: Wiring) -> Iterator[Trial]:
    moving = _moving_port(passive, wiring)
    for step in -volts, 0.0, volts:
        held = tuple(float(each + step * (k == moving)) for k, each in enumerate(passive.volts))
        yield Trial(passive.device.text, held, moving)


def _counted(passive: Passive, wiring: Wiring) -> list[bool]:
    """The moving end's current counts, but for what it loses to a substrate that no supply holds."""
    moving, held = _moving_port(passive, wiring), passive.parts[0].nodes
    ports = enumerate(passive.device.ports)
    return [k == moving or (port not in held and port not in wiring.supplies) for k, port in ports]
