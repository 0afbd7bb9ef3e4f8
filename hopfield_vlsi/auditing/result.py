"""What an audit found, and the verdict that follows from it."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hopfield_vlsi.auditing.comparison import Comparison
from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.transient import TransientCheck
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.shown import Shown
from hopfield_vlsi.model.units import si
from hopfield_vlsi.verification.finding import Finding, Verdict, headline

_SLOW = 0.5
"""An amplifier that lags by this share of a time constant makes a different network."""


@dataclass(frozen=True, eq=False)
class Audit(Shown):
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
