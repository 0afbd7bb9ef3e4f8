"""What is wrong with a netlist, and the verdicts that a check can give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.pages.page import Suspect, Table

Verdict = Literal["pass", "fail", "inconclusive"]
EXIT_STATUS = {"pass": 0, "fail": 1, "error": 2, "inconclusive": 3}
LISTED = 32
"""Findings of one kind; a deck that is wrong everywhere needs no more."""


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str


@dataclass(frozen=True)
class Finding:
    """`element` is the part at fault or, where that cannot be told, the node at which it shows."""

    element: str
    message: str
    neuron: int | None = None
    source: int | None = None
    """For a synapse, the neuron that it comes from."""
    ambiguous: bool = False


def suspects(findings: Sequence[Finding]) -> list[Suspect]:
    return [(finding.element, finding.neuron, finding.source) for finding in findings]


def findings_tables(findings: Sequence[Finding]) -> list[Table]:
    rows = [(finding.element, finding.message) for finding in findings]
    return [Table(["part", "what is wrong"], rows, "Findings")] if rows else []


def headline(findings: Sequence[Finding]) -> str:
    """The first one's message, with a count of the rest."""
    others = len(findings) - 1
    return findings[0].message + (f" (and {others} more)" if others else "")


def high_or_low(share: float, digits: int = 1) -> str:
    """Return, for example, ``2.5% high``."""
    return f"{abs(share):.{digits}%} {'high' if share > 0 else 'low'}"


def start_findings(neurons: Array, found: Array, wanted: Array) -> list[Finding]:
    """Say of each of `neurons` that it starts at the volts `found`, and not at those `wanted`."""
    return [
        Finding(f"u{i}", f"neuron {i} starts at {found[i]:.6g} V; the design says {wanted[i]:.6g} V", i)
        for i in neurons[:LISTED].tolist()
    ]
