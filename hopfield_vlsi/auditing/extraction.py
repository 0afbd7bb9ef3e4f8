"""Reading the circuit out of a netlist."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.auditing.blocks import cut
from hopfield_vlsi.auditing.columns import with_columns_recognised
from hopfield_vlsi.auditing.curves import EXACT, Curve
from hopfield_vlsi.auditing.nodes import Nodes, locate
from hopfield_vlsi.auditing.outputs import Output, Survey, survey
from hopfield_vlsi.auditing.probing import Probe, at_rest
from hopfield_vlsi.auditing.rows import Row, read_rows, total
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.auditing.wiring import Wiring, trace
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.text import located
from hopfield_vlsi.model.activation import Population
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.shown import Shown
from hopfield_vlsi.spice.dialects import needs_pspice, translated
from hopfield_vlsi.spice.foreign import read_deck
from hopfield_vlsi.spice.listing import flatten

_MEASURED_DIGITS = 7
_NESTED_MULTIPLIER = re.compile(r" m= *(?!1(\.0*(e\+00)?)? )\S+ .*\bm=")


@dataclass(frozen=True, eq=False)
class Extraction(Shown):
    """The parts of a netlist, neuron by neuron. `notes` says how our copy differs from the file."""

    path: Path
    netlist_hash: str
    probe: Probe
    survey: Survey
    rows: list[Row]
    notes: list[str]

    @property
    def wiring(self) -> Wiring:
        return self.probe.wiring

    @cached_property
    def amplifiers(self) -> dict[int, Curve]:
        """Each neuron's curve, at the output nearest its input; positive if there are two."""
        live = (output for output in self.survey.outputs.values() if not output.parent)
        ranked = sorted(live, key=lambda output: output.sign)
        return {out.neuron: out.curve for out in ranked if out.curve and out.neuron is not None}

    @property
    def misfit(self) -> float:
        """The share of its swing by which the median amplifier misses its law."""
        return median_low([curve.misfit for curve in self.amplifiers.values()] or [0.0])

    @cached_property
    def conductance(self) -> sparse.csr_array:
        """Signed siemens from neuron j into neuron i."""
        entries = [
            (i, j, sign * row.siemens((j, sign)))
            for i, row in enumerate(self.rows)
            for j, sign in row.synapses
        ]
        i, j, siemens = np.reshape(entries, (-1, 3)).T
        return sparse.csr_array((siemens, (i.astype(int), j.astype(int))), shape=(len(self.rows),) * 2)

    @cached_property
    def design(self) -> Design:
        """The netlist as a ``[circuit]`` design, with ideal amplifiers; see `omissions`."""
        with located(self.path):
            for i, row in enumerate(self.rows):
                if i not in self.amplifiers or not row.capacitors:
                    lack = "capacitor" if i in self.amplifiers else "amplifier that follows it"
                    raise InputError(f"{self.wiring.state[i]} has no {lack}, so there is no design to write")
            curves = [self.amplifiers[i] for i in range(len(self.rows))]
            swing = median_low([abs(curve.swing) for curve in curves if curve.shape.saturates] or [1.0])
            gains = [c.gain * (1 if c.shape.saturates else abs(c.swing) / swing) for c in curves]
            laws = groupby(curve.shape.law.name for curve in curves)
            circuit = Circuit(
                self.conductance,
                capacitance=[total(row.capacitors) for row in self.rows],
                leak_resistance=[1 / leak if leak > 0 else np.inf for leak in self._leaks()],
                bias_current=[total(row.bias) for row in self.rows],
                gain=[_measured(gain) for gain in gains],
                swing=_measured(swing),
                activation=[Population(name, len(list(members))) for name, members in laws],
                topology=self.wiring.topology,
            )
        return Design(circuit, name=self.path.stem)

    @cached_property
    def omissions(self) -> list[str]:
        outputs = [output for output in self.survey.outputs.values() if output.curve]
        departure = max((self._departure(output) for output in outputs), default=0.0)
        found = {
            f"the outputs are up to {departure:.2%} of the swing from the design's ideal curves": departure
            > 10 * EXACT,
            "output resistance is left out": any(output.resistance for output in outputs),
            "resistors between two neurons' inputs are left out": any(row.bridges for row in self.rows),
        }
        return [text for text, applies in found.items() if applies]

    def summary(self) -> dict[str, Any]:
        circuit: Any = self.design.model
        vectors = ("capacitance", "leak_resistance", "bias_current", "gain", "swing")
        return {
            "netlist": str(self.path),
            "topology": self.wiring.topology,
            "inputs": self.wiring.summing,
            "synapses": self.conductance.nnz,
            **{name: getattr(circuit, name) for name in vectors},
            "activation": [population.activation for population in circuit.activation.populations],
            "notes": self.notes + self.omissions,
        }

    def _leaks(self) -> list[float]:
        """Resistors from both outputs of one neuron load a passive node more than their net weight."""
        leaks = np.array([total(row.leak + row.loading) for row in self.rows])
        if self.wiring.topology == "passive":
            spare = [sum(map(row.siemens, row.synapses)) for row in self.rows] - abs(self.conductance).sum(
                axis=1
            )
            leaks += np.where(spare > 1e-12 * abs(self.conductance).sum(axis=1), spare, 0)
        return list(leaks)

    def _departure(self, output: Output) -> float:
        circuit: Any = self.design.model
        j, sweep = output.neuron or 0, self.survey.sweep
        u, v = sweep.volts([self.wiring.state[j], output.source]).T
        ideal = circuit.swing * self.amplifiers[j].shape.law.value(circuit.gain[j] * u)
        return float(np.abs(output.sign * v - ideal).max() / np.abs(ideal).max())


def extract(netlist: str | Path, nodes: Nodes = None, *, timeout: float | None = None) -> Extraction:
    """Read a netlist's conductances, biases, leaks, capacitors and amplifier curves.

    Parameters
    ----------
    nodes : str, path or sequence, optional
        The neurons' input nodes: a pattern such as ``"sum{i}"``, a map file, or their names.
    timeout : float, optional
        Seconds for each ngspice run.
    """
    return extract_like(None, Path(netlist), nodes, Tolerances(), timeout)


def extract_like(
    design: Circuit | None,
    path: Path,
    nodes: Nodes,
    tolerances: Tolerances,
    timeout: float | None,
    noisy: bool = False,
) -> Extraction:
    """A `design` supplies the size and the laws, and tells a dead amplifier from a supply."""
    deck, held = at_rest(translated(read_deck(path)), without_currents=noisy)
    digest, notes = sha256(path.read_bytes()).hexdigest(), []
    if deck.removed:
        notes.append(f"worked on a copy of the netlist without its {', '.join(sorted(deck.removed))}")
    if held:
        more = f" and {len(held) - 3} more" * (len(held) > 3)
        state = "are held at rest, without noise or schedule" if noisy else "are held at their final values"
        notes.append(f"the waveforms of {', '.join(held[:3])}{more} {state}")
    pspice = needs_pspice(deck)
    with located(path):
        listing, elements = flatten(deck, pspice)
        if any(_NESTED_MULTIPLIER.search(line) for line in listing if line.count(" m=") > 1):
            notes.append(
                "a part has an m= inside a subcircuit with another, and ngspice applies only the outer one"
            )
        neurons = locate(elements, nodes, design.size if design else None)
        wiring = trace(elements, neurons, design.amplifier.output_resistance if design else 0.0)
        probe = Probe(*cut(deck.lines, listing, wiring), wiring, pspice, timeout)
        found = survey(probe, design)
        if design:
            found = replace(found, outputs=with_columns_recognised(wiring, found.outputs, design))
        return Extraction(path, digest, probe, found, read_rows(wiring, found, tolerances), notes)


def _measured(value: float) -> float:
    return float(f"{value:.{_MEASURED_DIGITS}g}")
