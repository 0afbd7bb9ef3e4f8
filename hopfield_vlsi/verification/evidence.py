"""Running a deck in ngspice, with the loop closed or open, and finding all that is wrong with it."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from hopfield_vlsi.cells.amplifier import ModelAllowance
from hopfield_vlsi.chips.chip import Chip
from hopfield_vlsi.core.finding import Finding
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.errors import InputError, MissingNodeError, SimulatorError
from hopfield_vlsi.ode.integrate import Integration, integrate
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.netlist import Netlist
from hopfield_vlsi.verification.kcl import check_currents
from hopfield_vlsi.verification.open_loop import run_open_loop
from hopfield_vlsi.verification.wiring import compare_wiring, merged

Method = Literal["closed-loop", "open-loop"]
_GLIMPSE = 2  # time constants, after which a scrambled start is forgotten


class Evidence(NamedTuple):
    """ngspice's `waves`, in volts, the largest KCL `residual`, and what is wrong."""

    waves: Trajectory
    residual: float
    findings: list[Finding]
    allowance: ModelAllowance | None = None


@dataclass(frozen=True, eq=False)
class Experiment:
    """A chip's `netlist`, or an `edited` deck under its analysis, against the chip's equations."""

    chip: Chip
    netlist: Netlist
    edited: Deck | None
    method: Method

    @property
    def deck(self) -> str:
        return self.edited.with_analysis(self.netlist.analysis()) if self.edited else self.netlist.text

    def run(self, ode: Integration) -> Evidence:
        """Neurons that move alike can hide a fault or its place; the deck is then run where none do."""
        evidence = self._simulate(ode)
        wiring = compare_wiring(self.netlist, self.edited, self.chip.amplifier.exact) if self.edited else []
        findings = merged(evidence.findings, wiring)
        if self.edited and not findings:
            brief = min(self.netlist.stop, _GLIMPSE * self.netlist.circuit.time_constants.max())
            findings = self._scrambled(brief)._simulate().findings
        elif any(finding.ambiguous for finding in findings):
            named = {
                f.neuron: f
                for f in self._scrambled(self.netlist.stop)._simulate().findings
                if not f.ambiguous
            }
            findings = list(dict.fromkeys(named.get(f.neuron, f) if f.ambiguous else f for f in findings))
        return evidence._replace(findings=findings)

    def _simulate(self, ode: Integration | None = None) -> Evidence:
        amplifier, netlist = self.chip.amplifier, self.netlist
        system: Any = ode.system if ode else self.chip.system(netlist.transient)
        if self.method == "open-loop":
            return Evidence(*run_open_loop(system, ode or integrate(system), netlist, self.edited))
        try:
            recording = amplifier.record(system, netlist, runner.run(self.deck, netlist.stop))
        except MissingNodeError as missing:
            if not self.edited:
                raise SimulatorError(f"ngspice returned no {missing}") from None
            raise InputError(
                f"the netlist has no {missing}, which this design's own netlist has; "
                "for a file with other names or another structure, use audit"
            ) from None
        steps, kcl = check_currents(
            recording.mesh, recording.waves.t, recording.volts, recording.inflow, netlist.reltol
        )
        findings = amplifier.faults(recording, steps, balanced=not kcl.findings) + kcl.findings
        return Evidence(recording.waves, kcl.error, findings, amplifier.allowance(recording))

    def _scrambled(self, stop: float) -> Experiment:
        """Return the experiment with a start at which no two neurons are alike."""
        circuit, edited = self.netlist.circuit, self.edited
        spread = np.random.default_rng(0).uniform(-2, 2, circuit.size) / circuit.gain - circuit.offset
        spread = np.where(circuit.outputs(spread) == 0, -spread, spread)  # a silent output tests no synapse
        netlist = replace(self.netlist, transient=replace(self.netlist.transient, initial=spread, stop=stop))
        if edited:
            starts = netlist.initial_conditions()
            replaced = {line.split()[0].lower() for line in starts}
            kept = [line for line in edited.lines if line.split()[0].lower() not in replaced]
            edited = Deck([*kept, *starts])
        return replace(self, netlist=netlist, edited=edited)
