"""Naming the one part that makes a synapse, leak, bias or capacitance wrong."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import inf, isclose
from typing import NamedTuple

from quantiphy import Quantity

from hopfield_vlsi.auditing.rows import Term, parts_of, total
from hopfield_vlsi.auditing.tolerances import Tolerances, rounding
from hopfield_vlsi.core.finding import Finding, high_or_low
from hopfield_vlsi.spice.listing import Element

_UNITS = {"r": "Ohm", "c": "F", "i": "A"}
_COMMON_VALUES = 8
_LISTED = 6
_MILLI = "SPICE reads M as milli, so write Meg"
_CONTACT = 0.2
"""A part that would have to grow by more than the inverse of this is likelier a contact than the fault."""


class Role(NamedTuple):
    """What a group of parts is for. `name` is the part's in our own netlists, and `unit` that of its sum."""

    name: str
    label: str
    unit: str
    neuron: int
    source: int | None = None

    def finding(self, element: str, message: str, ambiguous: bool = False) -> Finding:
        return Finding(element, message, self.neuron, self.source, ambiguous)

    def blame(self, name: str, complaint: str, element: str = "", ambiguous: bool = False) -> Finding:
        """Say what is wrong with the parts of that `name`, by which the finding goes if not by `element`."""
        return self.finding(element or name, f"{name}, {self.label}, {complaint}", ambiguous)

    def amount(self, value: float) -> str:
        return _precisely(1 / value, "Ohm") if self.unit == "S" and value else _precisely(value, self.unit)


class _Suspect(NamedTuple):
    """A part that puts its group right if its siemens, farads or amperes are multiplied by `ratio`."""

    element: Element
    ratio: float

    @property
    def right_value(self) -> float:
        value = self.element.value or 0.0
        return value / self.ratio if self.element.kind == "r" and self.ratio else value * self.ratio

    @property
    def is_milli(self) -> bool:
        return self.element.kind == "r" and 0 < self.ratio < 1e-6 and (self.element.value or 0.0) < 1


class Judge:
    """Compares groups of a netlist's parts with what they should add up to."""

    def __init__(self, elements: Sequence[Element], tolerances: Tolerances) -> None:
        self._elements, self._tolerances = elements, tolerances

    def slack(self, terms: Sequence[Term]) -> float:
        """How far a sum may be off. In a string of units, at most one is a rounded value."""
        slack = 0.0
        for term in terms:
            values = [element.value or 0.0 for element in term.branch.elements]
            share = max(map(self._tolerances.allowance, values))
            if len(set(values)) > 1:
                share = max(self._tolerances.parts, share / len(values))
            slack += share * abs(term.value)
        return slack

    def check(self, role: Role, terms: Sequence[Term], wanted: float, doubt: float = 0.0) -> Finding | None:
        """Return what is wrong, if anything. `doubt` is how well `wanted` itself is known."""
        error = abs(total(terms) - wanted)
        if error <= max(doubt, 1e-9 * abs(wanted)):
            return None
        if not terms:
            return self.missing(role, f"is missing; the design needs {role.amount(wanted)}")
        slack = self.slack(terms) + doubt
        parts = parts_of(terms)
        if error <= slack and len(parts) < 3:
            return None
        suspects = _suspects(terms, wanted, self._tolerances.most * abs(wanted) + doubt)
        if error <= slack:  # one unit among many can be well off and hardly move the whole
            odd = [s for s in suspects if abs(s.ratio - 1) > self._tolerances.most and _joins(s, parts, 2)]
            return _finding(role, odd[0], terms, wanted) if odd else None
        scores = [self._evidence(suspect, parts) for suspect in suspects]
        likeliest = [s for s, score in zip(suspects, scores, strict=True) if score == max(scores)]
        if len(likeliest) == 1:
            return _finding(role, likeliest[0], terms, wanted)
        return self._undecided(role, likeliest, terms, wanted)

    def missing(self, role: Role, complaint: str) -> Finding:
        """A missing part goes by its name in our own netlists, unless another part has that name."""
        if role.name.lower() in self._names:
            return role.finding(role.label, f"{role.label}, {complaint}")
        return role.blame(role.name, complaint)

    def _evidence(self, suspect: _Suspect, parts: list[Element]) -> float:
        """A fault makes a part unlike the others, and its repair makes it like them."""
        if suspect.is_milli:
            return 9
        value, right = suspect.element.value or 0.0, suspect.right_value
        common = self._common[suspect.element.kind]
        repeated = sum(part.value == value for part in parts) > 1
        return (
            2.5 * (not suspect.ratio or isclose(suspect.ratio, -1, rel_tol=0.01))
            + 1.5 * (suspect.ratio == inf)
            + 2 * _joins(suspect, parts, 1)
            + any(_near(suspect, other) for other in common)
            - (repeated or value in common)
            - 2 * (0 < suspect.ratio < _CONTACT and not _joins(suspect, parts, 1))
            + 0.5 * (bool(rounding(right)) - bool(rounding(value)))
        )

    def _undecided(
        self, role: Role, suspects: list[_Suspect], terms: Sequence[Term], wanted: float
    ) -> Finding:
        parts = [suspect.element for suspect in suspects] or parts_of(terms)
        names = " + ".join(part.name for part in parts[:_LISTED]) + " ..." * (len(parts) > _LISTED)
        if suspects and not suspects[-1].ratio:
            message = f"{names}, {role.label}: one of them is extra"
            return role.finding(parts[-1].name, message, ambiguous=True)
        if not wanted:
            return role.blame(names, "are extra", self._whole(parts))
        sums = f"{role.amount(total(terms))} for {role.amount(wanted)}"
        if len(parts) == 1:
            return role.blame(names, f"is {sums}")
        if len(suspects) > 1 and any(isclose(suspects[0].ratio, r, rel_tol=0.01) for r in (2, 0.5)):
            return self.missing(role, f"is {sums}, as if one more part like {names} belonged there")
        milli = f": {_MILLI}" if role.unit == "S" and total(terms) > max(1, 1e6 * wanted) else ""
        complaint = f"come to {sums}; any of them could be at fault{milli}"
        return role.blame(names, complaint, self._whole(parts), ambiguous=True)

    def _whole(self, parts: list[Element]) -> str:
        """The subcircuit whose resistors these are, if there is one."""
        instance = parts[0].instance
        return instance * ({p.instance for p in parts} == {instance} and self._sizes[instance] == len(parts))

    @cached_property
    def _names(self) -> set[str]:
        return {element.name for element in self._elements}

    @cached_property
    def _sizes(self) -> Counter[str]:
        return Counter(element.instance for element in self._elements if element.kind == "r")

    @cached_property
    def _common(self) -> dict[str, list[float]]:
        """The unit values of each kind of part."""
        common: dict[str, list[float]] = {element.kind: [] for element in self._elements}
        for (kind, value), count in Counter((e.kind, e.value) for e in self._elements).most_common():
            if value and count > 2 and len(common[kind]) < _COMMON_VALUES:
                common[kind].append(value)
        return common


def _suspects(terms: Sequence[Term], wanted: float, slack: float) -> list[_Suspect]:
    """A part is extra if the rest are within `slack` with it open or shorted.

    Only a bias can have the wrong sign.
    """
    suspects, error = [], wanted - total(terms)
    for branch, factor in terms:
        for part, admittance in branch.remedies(branch.admittance + error / factor):
            ratio = admittance / part.admittance
            if abs(admittance * factor) <= slack and abs(ratio) < 0.1:
                ratio = 0.0
            elif abs(admittance * factor) * slack > wanted**2 > 0 and abs(ratio) > 10 and branch.members:
                ratio = inf
            if part.element and (ratio >= 0 or part.element.kind not in "rc" or abs(factor) != 1):
                suspects.append(_Suspect(part.element, ratio))
    return suspects


def _precisely(value: float, unit: str) -> str:
    """Enough digits to show an error as small as the tolerance."""
    return str(Quantity(value, unit).render(prec=4))


def _near(suspect: _Suspect, value: float) -> bool:
    return isclose(suspect.right_value, value, rel_tol=min(0.15 * abs(suspect.ratio - 1), 0.005))


def _joins(suspect: _Suspect, parts: list[Element], least: int) -> bool:
    """Whether the repaired part would equal at least `least` others of its group."""
    return sum(_near(suspect, part.value or 0.0) for part in parts if part is not suspect.element) >= least


def _finding(role: Role, suspect: _Suspect, terms: Sequence[Term], wanted: float) -> Finding:
    part, ratio = suspect
    if part.value is None:
        return role.blame(part.name, f"makes it {role.amount(total(terms))} for {role.amount(wanted)}")
    written, right = (_precisely(value, _UNITS[part.kind]) for value in (part.value, suspect.right_value))
    written += f" with m={part.copies:g}" * (part.copies != 1)
    excess = suspect.right_value and part.value / suspect.right_value - 1
    if not ratio:
        complaint = f"is an extra {written} that the design does not have"
    elif ratio == inf:
        complaint = f"is an extra {written} in series"
    elif suspect.is_milli:
        complaint = f"is {written} for {right}: {_MILLI}"
    elif ratio < 0:
        complaint = "has the wrong polarity"
    elif -0.75 < excess < 3:
        digits = 1 if abs(excess) >= 1e-3 else 3
        complaint = f"is {high_or_low(excess, digits)} ({written} for {right})"
        if isclose(ratio, 2, rel_tol=1e-3) and part.kind != "i":
            complaint += ", or its twin in parallel is missing"
    else:
        complaint = f"is {written} for {right}"
    return role.blame(part.name, complaint)
