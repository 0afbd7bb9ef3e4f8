"""One thing that is wrong with a netlist."""

from dataclasses import dataclass

EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}
LISTED = 32
"""Findings of one kind; a deck that is wrong everywhere needs no more."""


@dataclass(frozen=True)
class Finding:
    """`element` is the part at fault or, where that cannot be told, the node at which it shows."""

    element: str
    message: str
    neuron: int | None = None
    source: int | None = None
    """For a synapse, the neuron that it comes from."""
    ambiguous: bool = False
