"""Running a deck in ngspice and checking it locally, with the loop closed or open."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.ode.integrate import Integration, integrate
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.netlist import Netlist
from hopfield_vlsi.verification.finding import LISTED, Finding
from hopfield_vlsi.verification.local import LocalCheck, check_locally, node_voltages
from hopfield_vlsi.verification.open_loop import run_open_loop
from hopfield_vlsi.verification.wiring import Wiring, compare_wiring, merged

Method = Literal["closed-loop", "open-loop"]


def deck_text(netlist: Netlist, edited: Deck | None) -> str:
    return edited.with_analysis(netlist.analysis()) if edited else netlist.text


def start_findings(neurons: Array, found: Array, wanted: Array) -> list[Finding]:
    return [
        Finding(f"u{i}", f"neuron {i} starts at {found[i]:.6g} V; the design says {wanted[i]:.6g} V", i)
        for i in neurons[:LISTED].tolist()
    ]


def scrambled[AnyNetlist: Netlist](
    netlist: AnyNetlist, edited: Deck | None, start: str
) -> tuple[AnyNetlist, Deck | None]:
    """Return the decks with a start at which no two neurons are alike; its lines begin with `start`."""
    circuit = netlist.circuit
    spread = np.random.default_rng(0).uniform(-2, 2, circuit.size) / circuit.gain - circuit.offset
    spread = np.where(circuit.outputs(spread) == 0, -spread, spread)  # a silent output tests no synapse
    netlist = replace(netlist, transient=replace(netlist.transient, initial=spread))
    if edited:
        kept = [line for line in edited.lines if not line.lower().startswith(start)]
        edited = Deck([*kept, *netlist.initial_conditions()])
    return netlist, edited


def disambiguated(
    findings: list[Finding], ask_again: Callable[[], list[Finding]], thorough: bool
) -> list[Finding]:
    """Neurons that move alike cannot be told apart, so ask again from a start where none do.

    With `thorough`, also ask if nothing was found: such neurons can hide a fault altogether.
    """
    if thorough and not findings:
        return ask_again()
    if not any(finding.ambiguous for finding in findings):
        return findings
    named = {f.neuron: f for f in ask_again() if not f.ambiguous}
    return list(dict.fromkeys(named.get(f.neuron, f) if f.ambiguous else f for f in findings))


@dataclass(frozen=True, eq=False)
class Experiment:
    """The design's `netlist`, or an `edited` deck under its analysis, against the equations of `system`."""

    system: PartsSystem
    netlist: Netlist
    edited: Deck | None
    method: Method

    @property
    def deck(self) -> str:
        return deck_text(self.netlist, self.edited)

    def run(self, ode: Integration) -> tuple[Trajectory, LocalCheck]:
        """Return ngspice's waveforms, in volts, and all that is wrong with them."""
        waves, local = self._simulate(ode)
        wiring = compare_wiring(self.netlist, self.edited) if self.edited else Wiring([], whole=True)
        findings = disambiguated(
            merged(local.findings, wiring.findings),
            lambda: self._scrambled()._simulate()[1].findings,
            thorough=not wiring.whole,
        )
        run = self.netlist.transient
        starts = start_findings(runner.wrong_starts(waves, run), waves.u[0], run.initial)
        return waves, replace(local, findings=starts + findings)

    def _simulate(self, ode: Integration | None = None) -> tuple[Trajectory, LocalCheck]:
        system, netlist = self.system, self.netlist
        if self.method == "open-loop":
            return run_open_loop(system, ode or integrate(system), netlist, self.edited)
        if system.model.wires.resistance and system.model.wires.capacitance:
            # The ODE may lump the wires' capacitance, but the local check is exact.
            system = PartsSystem(equations_of(system.model, lumped=False), system.transient)
        plot = runner.run(self.deck, netlist.stop)
        if not self.edited:  # our own deck lacks a node only if the simulator failed
            plot.vectors(system.equations.mesh.names)
        local = check_locally(system, plot.sweep, node_voltages(plot, system), netlist.reltol)
        return runner.waveforms(plot, netlist.circuit, netlist.transient), local

    def _scrambled(self) -> Experiment:
        netlist, edited = scrambled(self.netlist, self.edited, ".ic")
        system = PartsSystem(self.system.equations, netlist.transient)
        return replace(self, system=system, netlist=netlist, edited=edited)
