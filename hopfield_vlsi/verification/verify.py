"""The main job: ngspice against the ODE from the parts, and from the weights."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from hopfield_vlsi.core.design import Designed
from hopfield_vlsi.core.workers import takes_timeout
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.errors import InputError, SimulatorError, UnsupportedError, unknown
from hopfield_vlsi.spice import process, runner
from hopfield_vlsi.spice.blocks import can_open
from hopfield_vlsi.spice.complaints import blamed_on
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.dialects import translated
from hopfield_vlsi.spice.foreign import read_deck
from hopfield_vlsi.spice.netlist import RELTOL, Netlist
from hopfield_vlsi.verification.evidence import Experiment, Method
from hopfield_vlsi.verification.intent import Intent
from hopfield_vlsi.verification.open_loop import BLIND_SPOT
from hopfield_vlsi.verification.result import AGREEMENT, Demand, Deviation, Verification
from hopfield_vlsi.verification.signoff import SignOff

OPEN_LOOP_SYNAPSES = 6000
KLU_SYNAPSES = 2000
_RERUN_BUDGET = 3e7  # deck lines times steps: some ten seconds
_MOST_STEPS = 10
_CLOSE_TO_MEASURED = 5e-3
_TIGHT_FOR_TRANSISTORS = 3e-6


@takes_timeout
def verify(
    design: Designed,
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

    Returns
    -------
    Verification
        Its `verdict` is "pass", "fail" or "inconclusive", with the `reason` and any `findings`.

    Examples
    --------
    >>> hv.verify(hv.load("circuits/two_neurons.toml")).verdict
    'pass'
    """
    if strict and model_only:
        raise InputError("a verdict is strict or model-only, not both; leave one out")
    demand: Demand = "strict" if strict else "model" if model_only else "chip"
    run = Run.of(design, seed, chip)
    edited = None if netlist is None else translated(read_deck(netlist))
    method = _method(run, edited, method)
    process.executable()
    signoff, notes = SignOff(run), list(run.chip.notes)
    if method == "open-loop":
        notes.append(BLIND_SPOT)
    if edited and edited.removed:
        notes.append(f"checked a copy of the netlist without its {', '.join(sorted(edited.removed))}")
    intent = Intent(run) if run.chip.amplifier.exact else None

    def compare(deck: Netlist) -> Verification:
        experiment = Experiment(run.chip, deck, edited, method)
        spice, residual, findings, allowance = experiment.run(signoff.ode)
        ode = signoff.ode.at(spice.t)
        # Ideal hardware must follow the weights themselves, not only its own parts.
        # With the loop open the rows are driven by one ODE, and a second could only measure its sensitivity.
        twice = intent and method == "closed-loop" and not run.design.effects()
        references = [ode.u, intent.volts_at(spice.t)] if intent and twice else [ode.u]
        if allowance and not signoff.power.known:
            allowance = allowance._replace(supply_power=None)
        return Verification(
            signoff=signoff,
            method=method,
            deck=experiment.deck,
            spice=spice,
            ode=ode,
            worst=max(Deviation.between(spice, u) for u in references),
            local_error=residual,
            numerical_floor=signoff.ode.numerical_floor(ode),
            energy=intent.energy(spice) if intent else None,
            findings=findings + (intent.synthesis_faults(ode) if intent else []),
            notes=notes,
            allowance=allowance,
            demand=demand,
        )

    large = intent and method == "closed-loop" and run.chip.circuit.conductance.nnz >= KLU_SYNAPSES
    with blamed_on(edited) if edited else nullcontext():
        return _best_run(compare, run.netlist, try_klu=bool(large) and process.has_klu())


def _best_run(compare: Callable[[Netlist], Verification], netlist: Netlist, try_klu: bool) -> Verification:
    """Run the comparison, with KLU first on a large deck, and again more tightly if the error asks for it."""
    result = None
    if try_klu:
        with suppress(SimulatorError):
            result = compare(replace(netlist, klu=True))
    if result is None or result.findings:  # KLU can be wrong, so it accuses nobody
        result = compare(netlist)
    if reltol := _tighter_tolerance(result):
        with runner.if_ngspice_can():  # too tight for ngspice: the first run stands
            result = compare(replace(netlist, reltol=reltol))
    return result


def _tighter_tolerance(result: Verification) -> float | None:
    """The reltol of a second run, if the error calls for one and it is affordable.

    With steps k times as many, the error falls as k squared and reltol as k cubed.
    """
    limit = _CLOSE_TO_MEASURED if result.allowance else AGREEMENT[result.method]
    if result.findings or result.max_error < limit:
        return None
    if result.allowance:
        return _TIGHT_FOR_TRANSISTORS
    if result.method == "open-loop":
        return RELTOL / 3**3
    affordable = _RERUN_BUDGET / (result.deck.count("\n") * len(result.spice.t))
    wanted = np.sqrt(3 * result.max_error / limit)
    steps = min(wanted, affordable, _MOST_STEPS)
    # Part of the way can still bring a settling run to the right side of a saddle.
    worthwhile = steps >= min(wanted, 3) and (result.signoff.waves.settled or steps > wanted / 2)
    return float(f"{RELTOL / steps**3:.1g}") if worthwhile else None


def _method(run: Run, edited: Deck | None, asked: str) -> Method:
    if asked not in ("auto", *AGREEMENT):
        raise unknown("method", asked, ("auto", *AGREEMENT))
    circuit = run.chip.circuit
    couplings = {
        "a real neuron": not run.chip.amplifier.exact,
        "wire_resistance": circuit.wires.resistance,
        "output_resistance, behind these synapses,": circuit.amplifier.output_resistance
        and not circuit.synapse.linear,
    }
    coupling = next((cause for cause, present in couplings.items() if present), None)
    if asked == "open-loop" and coupling:
        raise UnsupportedError(f"{coupling} couples the rows, so the loop cannot be opened; use closed-loop")
    large = circuit.conductance.nnz >= OPEN_LOOP_SYNAPSES and not coupling
    if asked == "auto" and large and (edited is None or can_open(edited, circuit.size)):
        return "open-loop"
    return "open-loop" if asked == "open-loop" else "closed-loop"
