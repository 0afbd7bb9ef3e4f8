"""What an audit found, and the verdict that follows from it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.auditing.comparison import Comparison
from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.transient import TransientCheck
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.finding import Finding, Verdict, findings_tables, headline, suspects
from hopfield_vlsi.core.units import rough_percent, si, span
from hopfield_vlsi.engines.sections import chip_facts
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.pages.page import Facts, Page, Picture, Section
from hopfield_vlsi.pages.result import Result
lazy from hopfield_vlsi.engines.conductances import side_by_side

_UNSEEN_LAG = 1e-3  # time constants
_SLOW = 0.5
"""An amplifier that lags by this share of a time constant makes a different network."""


@dataclass(frozen=True, eq=False)
class Audit(Result):
    """What `audit` found: whether a netlist is its design, and which parts are not.

    Attributes
    ----------
    verdict : {"pass", "fail", "inconclusive"}
        `reason` explains it in a sentence.
    findings : list of Finding
        Each has the flattened name of an `element`, a `message` and a `neuron`.
    extraction : Extraction
        The netlist's own parts.
    transient : TransientCheck
        The share of the synapses that the run exercised, `coverage`, and the amplifiers' `lag` in seconds.
    scales : Scales or None
        The volts and amperes in which the netlist realises a network; None if the design gives its parts.

    Examples
    --------
    >>> result = hv.audit(hv.load("circuits/drawn.toml"), "circuits/drawn.cir")
    >>> result.verdict, result.findings
    ('pass', [])
    """

    design: Design
    comparison: Comparison
    transient: TransientCheck
    scales: Scales | None
    notes: list[str]
    seed: int
    chip: int

    @property
    def extraction(self) -> Extraction:
        return self.comparison.found

    @cached_property
    def findings(self) -> list[Finding]:
        """One for each part, however many checks it fails."""
        first: dict[str, Finding] = {}
        for finding in self.comparison.findings + self.transient.findings:
            first.setdefault(finding.element, finding)
        return list(first.values())

    @property
    def verdict(self) -> Verdict:
        """Is the netlist the intended network?"""
        return self._judgement[0]

    @property
    def reason(self) -> str:
        return self._judgement[1]

    @property
    def _judgement(self) -> tuple[Verdict, str]:
        if self.findings:
            return "fail", headline(self.findings)
        if (error := self.comparison.amplifiers.shared_error) > self.comparison.tolerances.curve:
            return "inconclusive", (
                f"the parts match and the amplifiers are alike, but their curve is {error:.1%} from the "
                "design's; characterize the neuron, or allow that with --curve-tolerance"
            )
        circuit = self.comparison.design
        amplifier, tau = circuit.amplifier, float(np.median(circuit.time_constants))
        allowed = amplifier.inverter_delay + amplifier.lag
        if self.transient.lag > 2 * allowed + _SLOW * tau and not amplifier.slew_rate:
            return "inconclusive", (
                f"the parts match, but the amplifiers lag by {si(self.transient.lag, 's')} for a time "
                f"constant of {si(tau, 's')}; give the design their amplifier_bandwidth, and verify it"
            )
        return "pass", "every part matches the design, and ngspice's currents match the parts"

    def summary(self) -> dict[str, Any]:
        wiring, transient = self.extraction.wiring, self.transient
        return {
            "name": self.design.name,
            "netlist": str(self.extraction.path),
            "netlist_sha256": self.extraction.netlist_hash,
            "verdict": self.verdict,
            "reason": self.reason,
            "findings": [asdict(finding) for finding in self.findings],
            "topology": wiring.topology,
            "inputs": wiring.summing,
            "parts": len(wiring.elements),
            "synapses": self.extraction.conductance.nnz,
            "reference": wiring.reference,
            "wire_loss": self.extraction.wires.loss if self.extraction.wires else 0.0,
            "tolerances": asdict(self.comparison.tolerances),
            "scales": self.scales and self.scales.summary(),
            "coverage": transient.coverage,
            "smallest_fault": transient.smallest_fault,
            "typical_fault": transient.typical_fault,
            "amplifier_lag": transient.lag,
            "notes": self.notes,
        }

    def page(self) -> Page:
        found, name, marked = self.extraction, self.design.name, suspects(self.findings)
        title = f"{name}: {self.verdict.upper()}"
        designed = sparse.diags_array(self.comparison.scaling.siemens) @ self.comparison.design.conductance
        picture = Picture(
            "The netlist's synapses, with suspect parts marked.",
            lambda: side_by_side(found.path.name, found.conductance, designed, marked),
            title + f", {len(marked)} finding{'s' * (len(marked) > 1)}" * bool(marked),
        )
        tiles = {"findings": len(marked), **found.tiles(), "coverage": f"{self.transient.coverage:.1%}"}
        sections = [
            Section(tiles=tiles, tables=findings_tables(self.findings)),
            Section("The check", facts=self.facts(), picture=picture, notes=self.notes),
        ]
        return Page(
            "Netlist audit",
            f"{found.path.name} against {name}",
            self.reason,
            sections,
            found.schematic_sections(marked),
            self.verdict,
            title=title if marked else f"{title}\n{self.reason}",
            design=self.design,
            run=chip_facts(self.seed, self.chip, found.netlist_hash),
        )

    def facts(self) -> Facts:
        transient, tolerances = self.transient, self.comparison.tolerances
        lags = transient.lag > _UNSEEN_LAG * np.median(self.comparison.design.time_constants)
        shares = transient.smallest_fault, transient.typical_fault, tolerances.parts, tolerances.most
        smallest, typical, parts, most = (rough_percent(share or 0) for share in shares)
        visible = f"{smallest} in any synapse, {typical} in the median one"
        facts = {
            **self.extraction.facts(),
            "tolerance": f"{parts}; up to {most} on three-digit values",
            "transient coverage": f"{transient.coverage:.1%} of the design's synapses",
            "smallest visible fault": visible if transient.smallest_fault else None,
            "amplifier lag": si(transient.lag, "s") if lags else "too small to see",
        }
        if scales := self.scales:
            facts["node volts per unit"] = span(scales.volts, "V")
            facts["output volts per unit"] = si(scales.output_volts, "V")
            facts["ohms for a unit weight"] = span(scales.output_volts / scales.amperes, "Ohm")
        return facts
