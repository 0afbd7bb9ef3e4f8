"""Running numbered chips on any circuit engine."""

from dataclasses import replace

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.core.weights import synapse_count
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES, chosen


def nominal(design: Design) -> Design:
    """Return the design with no chip-to-chip variation and no noise in its hardware."""
    return replace(design, hardware=design.hardware.nominal())


def without_noise(design: Design) -> Design:
    hardware = design.hardware.without("thermal_noise", "noise_density")
    return replace(design, transient=replace(design.transient, noise=None), hardware=hardware)


def stopped_at(design: Design, stop: float | None) -> Design:
    return replace(design, transient=replace(design.transient, stop=stop))


def synapses_of(design: Design) -> int:
    model = design.model
    return synapse_count(model.conductance if isinstance(model, Circuit) else model.weights)


def run_chips(design: Design, engine: str, chips: range, seed: int, threads: int | None = None) -> Outcomes:
    """Run on the engine of that name, or on the one that stands in for it."""
    return chosen(design, engine, CIRCUIT_ENGINES).run_chips(design, chips, seed, threads)
