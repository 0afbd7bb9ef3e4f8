"""Resistors and capacitors whose value only ngspice knows: a process's, a model's, a memristor's.

Each is measured with a small signal, and is from then on the plain parts that it measured as. How far it
bends away from them under a large signal is the business of `linearity`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from hopfield_vlsi.auditing.bench import Bench, Device, Trial
from hopfield_vlsi.auditing.candidates import Group, single_parts, subcircuits
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import GROUND, Element, Listing

_LEAST = {"r": 1e-11, "c": 1e-21}
"""In siemens and farads: less is a junction's leakage, or rounding."""
_SLIGHT = 1e-6
_LOPSIDED = 1e-3
_IDLE_VOLTS = 1e-6
_NUDGE = 0.2  # volts, too few to open a junction
_LONGEST_LINE = 4000  # ngspice cuts a listed line off at about this length


@dataclass(frozen=True, eq=False)
class Passive:
    """A `device`, and the plain `parts` that it is with `volts` on its ports. The first has its name."""

    device: Device
    volts: tuple[float, ...]
    parts: list[Element]

    @property
    def is_one_line(self) -> bool:
        """Such a resistor or capacitor is linear, and stays in the deck, where the transient checks it."""
        return len(self.device.members) == 1 and self.device.members[0].kind in "rc"

    def rests(self) -> Iterator[tuple[Trial, Array]]:
        """Yield trials with no volts across it, and the most amperes that each port may then pass.

        Those that move its other ports tell it from an amplifier that is flat at zero.
        """
        main, text, ports = self.parts[0], self.device.text, self.device.ports
        siemens = 1 / abs(main.value or 1) if main.kind == "r" else _LEAST["r"]
        yield Trial(text, self.volts), np.full(len(ports), _IDLE_VOLTS * siemens)
        ends = set(main.nodes) - {GROUND}
        joined = {n for p in self.parts if p.kind == "r" and ends.intersection(p.nodes) for n in p.nodes}
        aside = np.array([port not in joined for port in ports])
        for volts in (-_NUDGE, _NUDGE) if joined and aside.any() else ():
            yield Trial(text, tuple((volts * aside).tolist())), np.where(aside, np.inf, _LOPSIDED * siemens)


@dataclass(frozen=True, eq=False)
class Passives:
    """A flat netlist, the `deck` that it came from, and those of its devices that were `measured`."""

    deck: Deck
    listing: Listing
    bench: Bench
    measured: dict[str, Passive]

    @classmethod
    def of(cls, deck: Deck, listing: Listing, inputs: Sequence[str]) -> Passives:
        settings = [line for line in deck.lines if line[:5].lower() in (".temp", ".opti")]
        found = cls(deck, listing, Bench(settings), {})
        found = found._with(subcircuits(found.elements, inputs))
        return found._with(single_parts(found.elements, inputs, deck))

    def biased(self, supplies: Mapping[str, float], reference: float) -> Passives:
        """Measure again with each substrate at its supply, and the rest at the `reference`, in volts."""
        moved = {}
        for name, passive in self.measured.items():
            volts = {port: supplies.get(port, reference) for port in passive.device.ports}
            if (main := passive.parts[0]).kind == "r":  # its value is that with no volts across it
                level = next((supplies[node] for node in main.nodes if node in supplies), reference)
                volts |= {node: level for node in main.nodes if node in volts}
            if (held := tuple(volts.values())) != passive.volts and not passive.is_one_line:
                moved[name] = passive.device, held
        again = {each.device.name: each for each in self._measured(list(moved.values()))}
        return replace(self, measured=self.measured | again) if again else self

    @cached_property
    def elements(self) -> list[Element]:
        """The netlist's parts, with the plain ones in place of what was measured."""
        gone = {part.name for each in self.measured.values() for part in each.device.members}
        kept = [part for part in self.listing.elements if part.name not in gone]
        return kept + [part for each in self.measured.values() for part in each.parts]

    def simulated(self) -> tuple[Deck, dict[str, str], dict[str, str]]:
        """Return the deck without the measured devices, and by name its listed lines and their stand-ins."""
        swapped = [each for each in self.measured.values() if not each.is_one_line]
        gone = {part.name for each in swapped for part in each.device.members}
        lines = {name: line for name, line in self._lines.items() if name not in gone}
        parts = enumerate(part for each in swapped for part in each.parts)
        stand_ins = {p.name: f"{p.kind}audit_part{k} {' '.join(p.nodes)} {p.value!r}" for k, p in parts}
        deck = self.deck.without(gone, lines) if gone else self.deck
        assert deck is not None
        return deck, lines, stand_ins

    @cached_property
    def _lines(self) -> dict[str, str]:
        return {line.split(maxsplit=1)[0]: line for line in self.listing.lines if line[0] not in ".*"}

    def _with(self, groups: list[Group]) -> Passives:
        """Measure the groups, and keep those that pass no current at rest and are alike from both ends."""
        if not groups:
            return self
        models = {line.split()[1]: line for line in self.listing.lines if line.startswith(".model")}
        whole = (g for g in groups if all(len(self._lines[p.name]) < _LONGEST_LINE for p in g.members))
        devices = [Device.of(*group, self._lines, models) for group in whole]
        passives = list(self._measured([(device, (0.0,) * len(device.ports)) for device in devices]))
        checks = [(passive, *check) for passive in passives for check in passive.rests()]
        currents = self.bench.amperes([trial for _, trial, _ in checks])
        active = {
            each
            for (each, _, most), amperes in zip(checks, currents, strict=True)
            if np.any(abs(amperes) > most)
        }
        found = self.measured | {each.device.name: each for each in passives if each not in active}
        return replace(self, measured=self._removable(found))

    def _measured(self, devices: list[tuple[Device, tuple[float, ...]]]) -> Iterator[Passive]:
        trials = [Trial(device.text, volts, k) for device, volts in devices for k in range(len(volts))]
        columns = iter(self.bench.admittances(trials))
        for device, volts in devices:
            matrix = np.array(list(islice(columns, len(volts))))
            reciprocal = np.abs(matrix - matrix.T).max() <= _LOPSIDED * np.abs(matrix).max()
            if reciprocal and (parts := _plain_parts(device, matrix)):
                yield Passive(device, volts, parts)

    def _removable(self, found: dict[str, Passive]) -> dict[str, Passive]:
        """A statement that also makes a part inside an amplifier has to stay, and its device with it."""
        while True:
            swapped = {n: each.device.members for n, each in found.items() if not each.is_one_line}
            gone = {part.name for members in swapped.values() for part in members}
            needed = {maker for name in self._lines.keys() - gone for maker in self.deck.makers(name)}
            stuck = {
                name
                for name, members in swapped.items()
                if any(needed.issuperset(self.deck.makers(part.name)) for part in members)
            }
            if not stuck:
                return found
            found = {name: each for name, each in found.items() if name not in stuck}


def _plain_parts(device: Device, matrix: Array) -> list[Element]:
    """The resistors and then the capacitors with this admittance matrix, each kind largest first."""
    ports = list(enumerate(device.ports))
    branches = {(a, b): -matrix[i, j] for (i, a), (j, b) in combinations(ports, 2)}
    branches |= {(a, GROUND): matrix[i].sum() for i, a in ports}
    parts = list[Element]()
    for kind, component in ("r", np.real), ("c", np.imag):
        sizes = {nodes: float(component(admittance)) for nodes, admittance in branches.items()}
        least = max(_LEAST[kind], _SLIGHT * float(np.abs(component(matrix)).max()))
        if kind == "r":  # at one radian a second, only a capacitor's losses are this small beside it
            least = max(least, _LOPSIDED * float(np.abs(matrix.imag).max()))
        for nodes in sorted((n for n in sizes if abs(sizes[n]) > least), key=lambda n: -abs(sizes[n])):
            value = float(f"{1 / sizes[nodes] if kind == 'r' else sizes[nodes]:.12g}")
            name = f"{kind}.{device.name}.stray{len(parts)}" if parts else device.name
            parts.append(Element(name, nodes, value, letter=kind))
    return parts
