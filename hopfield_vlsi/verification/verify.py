"""The main job: ngspice against the ODE from the parts, and from the weights."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from hopfield_vlsi.engines.bench import Bench
from hopfield_vlsi.errors import SimulatorError, UnsupportedError, unknown
from hopfield_vlsi.hardware.synthesis import equivalent_network
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.design import Design, Subject
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.ode.integrate import Integration, integrate
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.ode.weights import WeightsSystem
from hopfield_vlsi.spice import process
from hopfield_vlsi.spice.foreign import read_deck
from hopfield_vlsi.verification.closed_loop import deck_text, run_closed_loop, wrong_starts
from hopfield_vlsi.verification.finding import Finding
from hopfield_vlsi.verification.local import CURRENT_LIMIT
from hopfield_vlsi.verification.open_loop import BLIND_SPOT, run_open_loop
from hopfield_vlsi.verification.result import AGREEMENT, Deviation, Method, Verification
from hopfield_vlsi.verification.signoff import SignOff

OPEN_LOOP_FROM = (101, 8000)
"""Neurons and synapses from which the loop is opened."""
TIGHT_RELTOL = 1e-9
_CHEAP_RERUN = 3e6  # deck lines times steps


def verify(
    design: Design | Subject,
    netlist: str | Path | None = None,
    *,
    seed: int = 0,
    chip: int = 0,
    method: Method | Literal["auto"] = "auto",
    timeout: float | None = None,
) -> Verification:
    """Verify a design's own netlist, or an edited copy of it.

    Parameters
    ----------
    netlist : path, optional
        A deck with the design's node names. Its analyses and control blocks are set aside.
    seed, chip : int
        Choose the random start and, where the hardware varies, the chip.
    method : {"auto", "closed-loop", "open-loop"}
        By default large circuits are run with the loop open.
    timeout : float, optional
        Seconds for each ngspice run. By default a run is stopped when it stalls.
    """
    bench = Bench(Design.of(design), seed, chip)
    method = _method(bench.circuit, method)
    edited = None if netlist is None else read_deck(netlist)
    process.executable()
    model = SignOff(bench)
    weights = _weights_system(bench)
    # Ideal hardware must follow the weights themselves, not only its own parts.
    intended = None if bench.design.hardware.effects() else integrate(weights)
    notes = [*bench.build.notes, *[BLIND_SPOT] * (method == "open-loop")]
    if edited and edited.removed:
        notes.append(f"checked a copy of the netlist without its {', '.join(sorted(edited.removed))}")

    def compare(reltol: float) -> Verification:
        deck = replace(bench.netlist, reltol=reltol)
        if method == "open-loop":
            evidence = run_open_loop(model.system, model.ode, deck, edited, timeout)
        else:
            evidence = run_closed_loop(_with_every_node(model.system), deck, edited, timeout)
        spice, scales = evidence.waves, bench.build.scales
        ode = model.ode.at(spice.t)
        references = [ode.u, *([intended.state_at(spice.t) * scales.volts] if intended else [])]
        network, control = weights.model, bench.transient.control(spice.t)
        return Verification(
            signoff=model,
            method=method,
            deck=deck_text(deck, edited),
            spice=spice,
            ode=ode,
            worst=max(Deviation.between(spice, u) for u in references),
            local_error=evidence.local.error,
            numerical_floor=_numerical_floor(model.ode, ode),
            energy=network.energy(spice.u / scales.volts, control) if network.symmetric else None,
            findings=wrong_starts(spice, deck)
            + evidence.local.findings
            + _synthesis_faults(bench, weights, ode),
            notes=notes,
        )

    result = compare(bench.netlist.reltol)
    cheap = method == "closed-loop" and result.deck.count("\n") * len(result.spice.t) < _CHEAP_RERUN
    if cheap and not result.findings and result.max_error > AGREEMENT[method] / 2:
        with suppress(SimulatorError):  # too tight for ngspice: the first run stands
            result = compare(TIGHT_RELTOL)
    return result


def _method(circuit: Circuit, asked: str) -> Method:
    if asked not in ("auto", *AGREEMENT):
        raise unknown("method", asked, ("auto", *AGREEMENT))
    if asked == "open-loop" and circuit.wires.resistance:
        raise UnsupportedError(
            "wire_resistance couples the rows, so the loop cannot be opened; use closed-loop"
        )
    neurons, synapses = OPEN_LOOP_FROM
    large = circuit.size >= neurons and circuit.conductance.nnz >= synapses and not circuit.wires.resistance
    return "open-loop" if asked == "open-loop" or (asked == "auto" and large) else "closed-loop"


def _weights_system(bench: Bench) -> WeightsSystem:
    model = bench.design.model
    return WeightsSystem(equivalent_network(model) if isinstance(model, Circuit) else model, bench.transient)


def _with_every_node(system: PartsSystem) -> PartsSystem:
    """The ODE may lump the wires' capacitance, but the local check is exact."""
    wires = system.model.wires
    if wires.resistance and wires.capacitance:
        return PartsSystem(equations_of(system.model, lumped=False), system.transient)
    return system


def _synthesis_faults(bench: Bench, weights: WeightsSystem, ode: Trajectory) -> list[Finding]:
    """Compare the ideal parts' rates with the weights' own along the run. Agreement with SPICE cannot."""
    build = bench.build
    sample = np.linspace(0, len(ode.t) - 1, 64).astype(int)
    t, u, volts = ode.t[sample], ode.u[sample], build.scales.volts
    equations = bench.equations if bench.circuit is build.ideal else equations_of(build.ideal)
    parts = PartsSystem(equations, build.scales.to_circuit(bench.transient))
    gap: Array = np.abs(parts.rate(t, u) - volts * weights.rate(t, u / volts)).max(axis=0)
    errors = gap * build.ideal.time_constants / max(np.abs(u).max(), 1e-3 / build.ideal.gain.max())
    return [
        Finding(f"u{i}", f"the parts chosen for neuron {i} miss its weights' dynamics by {errors[i]:.2g}", i)
        for i in np.flatnonzero(errors > 10 * CURRENT_LIMIT)[:16].tolist()
    ]


def _numerical_floor(integration: Integration, ode: Trajectory) -> float:
    """Sum the trapezoidal rule's error, h^3/12 times the third derivative, over one time constant."""
    t, thirds = ode.t, np.diff(ode.t) / 3
    early, late = integration.at(t[:-1] + thirds).u, integration.at(t[1:] - thirds).u
    slip = np.cumsum(27 / 12 * (np.diff(ode.u, axis=0) - 3 * (late - early)), axis=0)
    earlier = np.searchsorted(t[1:], t[1:] - integration.system.model.time_constants.max())
    return float(np.abs(slip - slip[earlier]).max() / max(np.abs(ode.u).max(), 1e-12))
