"""Running a design on each of its problem's cases."""

from dataclasses import replace

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.problem import Problem


def stimulated(design: Design, case: Problem) -> Design:
    """Return the design with that case's start and input, and the rest of its own transient and hardware."""
    own = case.transient
    run = replace(design.transient, initial=own.initial, bias=own.bias or design.transient.bias)
    return replace(design, subject=case, transient=run)
