"""The main job: ngspice against the ODE from the parts, and from the weights."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from hopfield_vlsi.devices.system import MeasuredSystem
from hopfield_vlsi.engines.bench import Bench
from hopfield_vlsi.errors import InputError, SimulatorError, UnsupportedError, unknown
from hopfield_vlsi.hardware.synthesis import equivalent_network
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.design import Design, Subject
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.workers import takes_timeout
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.ode.integrate import integrate
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.ode.weights import WeightsSystem
from hopfield_vlsi.spice import process, runner
from hopfield_vlsi.spice.blocks import can_open
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.foreign import read_deck
from hopfield_vlsi.spice.netlist import RELTOL
from hopfield_vlsi.verification.evidence import Experiment, Method
from hopfield_vlsi.verification.finding import LISTED, Finding
from hopfield_vlsi.verification.local import CURRENT_LIMIT
from hopfield_vlsi.verification.measured import verify_measured
from hopfield_vlsi.verification.open_loop import BLIND_SPOT
from hopfield_vlsi.verification.result import AGREEMENT, Demand, Deviation, Verification
from hopfield_vlsi.verification.signoff import SignOff
from hopfield_vlsi.verification.steps import numerical_floor

OPEN_LOOP_SYNAPSES = 6000
KLU_SYNAPSES = 2000
_RERUN_BUDGET = 3e7  # deck lines times steps: some ten seconds
_MOST_STEPS = 10


@takes_timeout
def verify(
    design: Design | Subject,
    netlist: str | Path | None = None,
    *,
    seed: int = 0,
    chip: int = 0,
    method: Method | Literal["auto"] = "auto",
    strict: bool = False,
    model_only: bool = False,
    timeout: float | None = None,
) -> Verification:
    """Say whether SPICE matches the model and the chip works, on its own netlist or an edited copy.

    Parameters
    ----------
    netlist : path, optional
        A deck with the design's node names. Its analyses and control blocks are set aside.
    seed, chip : int
        Choose the random start and, where the hardware varies, the chip.
    method : {"auto", "closed-loop", "open-loop"}
        By default large circuits are run with the loop open.
    strict : bool
        Also fail a chip that does not settle, misses the optimum, or differs from the ideal design's answer.
    model_only : bool
        Let the verdict be the check of SPICE against the model alone.
    timeout : float, optional
        Seconds for each ngspice run. By default a run is stopped when it stalls.
    """
    if strict and model_only:
        raise InputError("a verdict is strict or model-only, not both; leave one out")
    demand: Demand = "strict" if strict else "model" if model_only else "chip"
    bench = Bench(Design.of(design), seed, chip)
    edited = None if netlist is None else read_deck(netlist)
    method = _method(bench, edited, method)
    process.executable()
    model = SignOff(bench)
    notes = list(bench.build.notes)
    if method == "open-loop":
        notes.append(BLIND_SPOT)
    if edited and edited.removed:
        notes.append(f"checked a copy of the netlist without its {', '.join(sorted(edited.removed))}")
    if isinstance(system := model.system, MeasuredSystem):
        return replace(verify_measured(model, system, edited, notes), demand=demand)
    weights = _weights_system(bench)
    # Ideal hardware must follow the weights themselves, not only its own parts.
    # With the loop open the rows are driven by one ODE, and a second could only measure its sensitivity.
    intended = None if bench.design.effects() or method == "open-loop" else integrate(weights)

    def compare(reltol: float, klu: bool) -> Verification:
        deck = replace(bench.netlist, reltol=reltol, klu=klu)
        experiment = Experiment(system, deck, edited, method)
        (spice, local), scales = experiment.run(model.ode), bench.build.scales
        ode = model.ode.at(spice.t)
        offset = bench.build.ideal.offset
        references = [ode.u, *([intended.state_at(spice.t) * scales.volts - offset] if intended else [])]
        network, control = weights.model, bench.transient.control(spice.t)
        return Verification(
            signoff=model,
            method=method,
            deck=experiment.deck,
            spice=spice,
            ode=ode,
            worst=max(Deviation.between(spice, u) for u in references),
            local_error=local.error,
            numerical_floor=numerical_floor(model.ode, ode),
            energy=network.energy((spice.u + offset) / scales.volts, control) if network.symmetric else None,
            findings=local.findings + _synthesis_faults(bench, weights, ode),
            notes=notes,
            demand=demand,
        )

    return _best_run(compare, method == "closed-loop" and bench.circuit.conductance.nnz >= KLU_SYNAPSES)


def _best_run(compare: Callable[[float, bool], Verification], large: bool) -> Verification:
    """Try KLU on a large deck, but let it accuse nobody; then tighten the tolerance if the error asks."""
    result = None
    if large and process.has_klu():
        with suppress(SimulatorError):
            result = compare(RELTOL, True)
    if result is None or result.findings:
        result = compare(RELTOL, False)
    if reltol := _tighter_tolerance(result):
        with runner.if_ngspice_can():  # too tight for ngspice: the first run stands
            result = compare(reltol, False)
    return result


def _tighter_tolerance(result: Verification) -> float | None:
    """The reltol of a second run, if the error calls for one and it is affordable.

    With steps k times as many, the error falls as k squared and reltol as k cubed.
    """
    limit = AGREEMENT[result.method]
    if result.findings or result.max_error < limit:
        return None
    if result.method == "open-loop":
        return RELTOL / 3**3
    affordable = _RERUN_BUDGET / (result.deck.count("\n") * len(result.spice.t))
    wanted = np.sqrt(3 * result.max_error / limit)
    steps = min(wanted, affordable, _MOST_STEPS)
    # Part of the way can still bring a settling run to the right side of a saddle.
    worthwhile = steps >= min(wanted, 3) and (result.signoff.waves.settled or steps > wanted / 2)
    return float(f"{RELTOL / steps**3:.1g}") if worthwhile else None


def _method(bench: Bench, edited: Deck | None, asked: str) -> Method:
    if asked not in ("auto", *AGREEMENT):
        raise unknown("method", asked, ("auto", *AGREEMENT))
    circuit = bench.circuit
    coupling = "a real neuron" if bench.design.neuron else circuit.wires.resistance and "wire_resistance"
    if asked == "open-loop" and coupling:
        raise UnsupportedError(f"{coupling} couples the rows, so the loop cannot be opened; use closed-loop")
    large = circuit.conductance.nnz >= OPEN_LOOP_SYNAPSES and not coupling
    if asked == "auto" and large and (edited is None or can_open(edited, circuit.size)):
        return "open-loop"
    return "open-loop" if asked == "open-loop" else "closed-loop"


def _weights_system(bench: Bench) -> WeightsSystem:
    model, run = bench.design.model, bench.transient
    if isinstance(model, Circuit):
        return WeightsSystem(equivalent_network(model), replace(run, initial=run.initial + model.offset))
    return WeightsSystem(model, run)


def _synthesis_faults(bench: Bench, weights: WeightsSystem, ode: Trajectory) -> list[Finding]:
    """Compare the ideal parts' rates with the weights' own along the run. Agreement with SPICE cannot."""
    build = bench.build
    sample = np.linspace(0, len(ode.t) - 1, 64).astype(int)
    t, u, volts = ode.t[sample], ode.u[sample], build.scales.volts
    equations = bench.equations if bench.circuit is build.ideal else equations_of(build.ideal)
    parts = PartsSystem(equations, build.scales.to_circuit(bench.transient))
    gap: Array = np.abs(parts.rate(t, u) - volts * weights.rate(t, (u + build.ideal.offset) / volts)).max(
        axis=0
    )
    errors = gap * build.ideal.time_constants / max(np.abs(u).max(), 1e-3 / build.ideal.gain.max())
    return [
        Finding(f"u{i}", f"the parts chosen for neuron {i} miss its weights' dynamics by {errors[i]:.2g}", i)
        for i in np.flatnonzero(errors > 10 * CURRENT_LIMIT)[:LISTED].tolist()
    ]
