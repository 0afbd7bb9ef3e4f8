"""Running numbered chips on any circuit engine."""

from dataclasses import replace

import numpy as np

from hopfield_vlsi.errors import InputError, SimulatorError, SimulatorTimeoutError, UnsupportedError
from hopfield_vlsi.hardware.build import Build
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.trajectory import Outcomes, Status
from hopfield_vlsi.model.weights import synapse_count
from hopfield_vlsi.spice import process
lazy from hopfield_vlsi.batch import engine as batch
lazy from hopfield_vlsi.engines.bench import Bench
lazy from hopfield_vlsi.engines.run import ODE_RTOL, outcomes_of


def nominal(design: Design) -> Design:
    """Return the design with no chip-to-chip variation and no noise in its hardware."""
    return replace(design, hardware=design.hardware.nominal())


def without_noise(design: Design) -> Design:
    hardware = design.hardware.without("thermal_noise", "noise_density")
    return replace(design, transient=replace(design.transient, noise=None), hardware=hardware)


def stopped_at(design: Design, stop: float | None) -> Design:
    return replace(design, transient=replace(design.transient, stop=stop))


def parts_vary(design: Design) -> bool:
    """Whether one chip's parts or noise can differ from the next one's."""
    return design.hardware != design.hardware.nominal() or design.transient.noise is not None


def starts_vary(design: Design) -> bool:
    cues = design.problem and design.problem.drawn_starts(0, range(1))
    return bool(design.transient.jitter) or cues is not None


def varies(design: Design) -> bool:
    """Whether one chip's run can differ from the next one's."""
    return parts_vary(design) or starts_vary(design)


def synapses_of(design: Design) -> int:
    model = design.model
    return synapse_count(model.conductance if isinstance(model, Circuit) else model.weights)


def parts(design: Design) -> Build:
    return Bench(design).build


def run_chips(design: Design, engine: str, chips: range, seed: int, threads: int | None = None) -> Outcomes:
    """A chip whose simulation breaks down has the status FAILED."""
    if engine == "fast":
        return batch.run_chips(design, chips, seed, threads)
    if engine == "ngspice":
        process.executable()
    count = len(chips)
    outputs, time = np.zeros((count, design.model.size)), np.zeros(count)
    status = np.full(count, Status.FAILED, np.int8)
    for k, chip in enumerate(chips):
        bench = Bench(design, seed, chip)
        _ = bench.circuit  # a design that cannot be built is bad input, not a failed chip
        try:
            end = outcomes_of([bench.run_ngspice() if engine == "ngspice" else bench.run_ode(ODE_RTOL)])
        except (SimulatorError, InputError) as error:
            if isinstance(error, UnsupportedError | SimulatorTimeoutError) or not varies(design):
                raise
            continue
        outputs[k], status[k], time[k] = end.outputs[0], end.status[0], end.time[0]
    return Outcomes(outputs, status, time)
