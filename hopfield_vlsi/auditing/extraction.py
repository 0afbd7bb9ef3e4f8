"""Reading the circuit out of a netlist."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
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
from hopfield_vlsi.auditing.candidates import capacitors
from hopfield_vlsi.auditing.columns import with_columns_recognised
from hopfield_vlsi.auditing.curves import EXACT, TransferCurve
from hopfield_vlsi.auditing.intake import Intake
from hopfield_vlsi.auditing.linearity import Bend, bends
from hopfield_vlsi.auditing.nodes import Nodes, locate
from hopfield_vlsi.auditing.outputs import Output, Survey, survey
from hopfield_vlsi.auditing.passives import Passives
from hopfield_vlsi.auditing.probing import ProbedDeck, at_rest
from hopfield_vlsi.auditing.reference import referenced
from hopfield_vlsi.auditing.rows import Row, read_row, total
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.auditing.tracing import trace
from hopfield_vlsi.auditing.wire_effects import WireEffects
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.core.activation import Population
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.units import rough_percent, si, span
from hopfield_vlsi.core.workers import takes_timeout
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.text import located
from hopfield_vlsi.pages.page import Facts, Page, Section, Suspect
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.spice.complaints import blamed_on
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.dialects import needs_pspice, translated
from hopfield_vlsi.spice.foreign import read_deck
from hopfield_vlsi.spice.listing import flatten
lazy from hopfield_vlsi.spice.schematic import schematic_section

_MEASURED_DIGITS = 7
_NESTED_MULTIPLIER = re.compile(r" m= *(?!1(\.0*(e\+00)?)? )\S+ .*\bm=")


@dataclass(frozen=True, eq=False)
class Extraction(Result):
    """The circuit that `extract` found in a netlist, neuron by neuron.

    Attributes
    ----------
    conductance : (N, N) sparse array
        Signed siemens from neuron j into neuron i.
    amplifiers : dict
        Each neuron's fitted transfer curve: its `gain` per volt, and its `swing` and `offset` in volts.
    circuit, design : Circuit, Design
        The same parts, in ohms, farads and amperes, with ideal amplifiers.
    omissions, notes : list of str
        What those two leave out, and how the copy that was simulated differs from the file.

    Examples
    --------
    >>> found = hv.extract("circuits/drawn.cir")
    >>> round(float(found.amplifiers[0].gain), 3), found.circuit.size, found.omissions
    (16.0, 3, [])
    """

    path: Path
    netlist_hash: str
    probe: ProbedDeck
    survey: Survey
    rows: list[Row]
    notes: list[str]
    deck: Deck
    bends: list[Bend]
    intake: Intake | None

    @property
    def wiring(self) -> Wiring:
        return self.probe.wiring

    @cached_property
    def wires(self) -> WireEffects | None:
        return WireEffects(self.wiring) if self.wiring.wires.pin else None

    @cached_property
    def amplifiers(self) -> dict[int, TransferCurve]:
        """Each neuron's transfer curve, at the output nearest its input; positive if there are two."""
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

    @property
    def design(self) -> Design:
        """The netlist as a ``[circuit]`` design, with ideal amplifiers; see `omissions`."""
        return Design(self.circuit, name=self.path.stem)

    @cached_property
    def circuit(self) -> Circuit:
        with located(self.path):
            for i, row in enumerate(self.rows):
                if i not in self.amplifiers or not row.capacitors:
                    lack = "capacitor" if i in self.amplifiers else "amplifier that follows it"
                    raise InputError(f"{self.wiring.state[i]} has no {lack}, so there is no design to write")
            curves = [self.amplifiers[i] for i in range(len(self.rows))]
            swing = median_low([abs(curve.swing) for curve in curves if curve.shape.saturates] or [1.0])
            gains = [c.gain * (1 if c.shape.saturates else abs(c.swing) / swing) for c in curves]
            laws = groupby(curve.shape.law.name for curve in curves)
            return Circuit(
                self.conductance,
                capacitance=[total(row.capacitors) for row in self.rows],
                leak_resistance=[1 / leak if leak > 0 else np.inf for leak in self._leaks()],
                bias_current=[total(row.bias) for row in self.rows],
                gain=[_measured(gain) for gain in gains],
                swing=_measured(swing),
                activation=[Population(name, len(list(members))) for name, members in laws],
                topology=self.wiring.topology,
            )

    @cached_property
    def omissions(self) -> list[str]:
        outputs = [output for output in self.survey.outputs.values() if output.curve]
        departure = max((self._departure(output) for output in outputs), default=0.0)
        bent, bend = departure > 10 * EXACT, max((each.size for each in self.bends), default=0.0)
        found = {
            f"the outputs are up to {departure:.2%} of the swing from the design's ideal curves": bent,
            "output resistance is left out": any(output.resistance for output in outputs),
            f"parts whose slope changes by up to {bend:.1%} are taken at rest": bend > Tolerances.parts,
            "the wires' resistance is left out": self.wires,
            "resistors between two neurons' inputs are left out": any(row.bridges for row in self.rows),
        }
        return [text for text, applies in found.items() if applies]

    def page(self) -> Page:
        def sections() -> Iterator[Section]:
            circuit = self.circuit
            laws = ", ".join(dict.fromkeys(each.activation for each in circuit.activation.populations))
            facts = {
                **self.facts(),
                "synapse resistance": span(1 / np.abs(circuit.conductance.data), "Ohm"),
                "leak resistance": span(circuit.leak_resistance, "Ohm"),
                "capacitance": span(circuit.capacitance, "F"),
                "bias current": span(circuit.bias_current, "A"),
                "amplifiers": f"{laws}, gain {span(circuit.gain, '/V')}, swing {si(circuit.swing, 'V')}",
            }
            yield Section(tiles=self.tiles(), facts=facts, notes=self.notes + self.omissions)

        headline = f"{self.wiring.size:,} neurons on the {self.wiring.topology} topology"
        page = Page("Extracted design", self.path.name, headline, sections(), self.schematic_sections())
        with suppress(InputError):  # there is no design if a neuron lacks a part
            page = replace(page, design=self.design, run={"netlist SHA-256": self.netlist_hash})
        return page

    def tiles(self) -> Facts:
        size, synapses, parts = self.wiring.size, self.conductance.nnz, len(self.wiring.elements)
        return {"neurons": f"{size:,}", "synapses": f"{synapses:,}", "parts": f"{parts:,}"}

    def facts(self) -> Facts:
        wiring, nodes = self.wiring, self.wiring.summing
        facts = {
            "netlist": f"{self.path}, {len(wiring.elements):,} parts once flattened",
            "neurons": f"0 ({nodes[0]}) to {wiring.size - 1} ({nodes[-1]}), {wiring.topology}",
            "synapses": f"{self.conductance.nnz:,}",
        }
        if self.wires:
            segments, loss = len(wiring.wires.segments), rough_percent(self.wires.loss)
            facts["wires"] = f"{segments:,} segments, which take up to {loss} from a synapse"
        return facts

    def schematic_sections(self, suspects: Sequence[Suspect] = ()) -> Iterator[Section]:
        origin = "with the values read from the netlist, under this tool's names for parts and nodes"
        with suppress(InputError):  # a neuron lacks a part that the drawing needs, and a finding says so
            yield schematic_section(self.circuit, origin, suspects)

    def summary(self) -> dict[str, Any]:
        circuit = self.circuit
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
        if self.wiring.passive:
            net = abs(self.conductance).sum(axis=1)
            spare = [sum(map(row.siemens, row.synapses)) for row in self.rows] - net
            leaks += np.where(spare > 1e-12 * net, spare, 0)
        return list(leaks)

    def _departure(self, output: Output) -> float:
        circuit, j = self.circuit, output.neuron or 0
        u, v = self.survey.transfer(output)
        ideal = circuit.swing * self.amplifiers[j].shape.law.value(circuit.gain[j] * u)
        return float(np.abs(output.sign * v - ideal).max() / np.abs(ideal).max())


@takes_timeout
def extract(netlist: str | Path, nodes: Nodes = None, *, timeout: float | None = None) -> Extraction:
    """Read a netlist's conductances, biases, leaks, capacitors and transfer curves, with no design to go by.

    Parameters
    ----------
    netlist : str or path
        A SPICE file.
    nodes : str, path or sequence, optional
        The neurons' input nodes: a pattern such as ``"sum{i}"``, a map file, or their names.
    timeout : float, optional
        Seconds for each ngspice run.

    Returns
    -------
    Extraction
        The parts in SI units. Its `design` can be verified like any other.

    Examples
    --------
    >>> hv.extract("circuits/drawn.cir", nodes="sum{i}").circuit.capacitance
    array([4.e-11, 4.e-11, 4.e-11])
    """
    return extract_like(None, Path(netlist), nodes, Tolerances())


def extract_like(
    design: Circuit | None,
    path: Path,
    nodes: Nodes,
    tolerances: Tolerances,
    noisy: bool = False,
    intake: Intake | None = None,
) -> Extraction:
    """A `design` supplies the size and the laws, and tells a dead amplifier from a supply."""
    deck, held = at_rest(translated(read_deck(path)), without_currents=noisy)
    pspice = needs_pspice(deck)

    def probed(netlist: Passives) -> ProbedDeck:
        wiring = trace(netlist.elements, neurons, design, intake is not None)
        return referenced(
            ProbedDeck(*cut(netlist, wiring), wiring, pspice), intake.reference if intake else None
        )

    with located(path), blamed_on(deck):
        listing = flatten(deck, pspice)
        neurons = locate(
            listing.elements, capacitors(listing.elements), nodes, design.size if design else None
        )
        unbiased = Passives.of(deck, listing, [neuron.input for neuron in neurons])
        probe = probed(unbiased)
        supplies = {node: volts + probe.wiring.reference for node, volts in probe.wiring.supplies.items()}
        if (netlist := unbiased.biased(supplies, probe.wiring.reference)) is not unbiased:
            probe = probed(netlist)
        wiring = probe.wiring
        found = survey(probe, design)
        if design:
            found = replace(found, outputs=with_columns_recognised(wiring, found.outputs, design))
        rows = [read_row(wiring, found, i, tolerances, intake) for i in range(wiring.size)]
        curves = bends(netlist, wiring, rows, design is not None and not design.synapse.linear)
    notes = list(_notes(deck, held, noisy, listing.lines, wiring))
    if names := list(netlist.measured):
        notes.append(f"measured {_few(names)} in ngspice, as resistors and capacitors")
    digest = sha256(path.read_bytes()).hexdigest()
    return Extraction(path, digest, probe, found, rows, notes, deck, curves, intake)


def _notes(deck: Deck, held: list[str], noisy: bool, listing: list[str], wiring: Wiring) -> Iterator[str]:
    if deck.removed:
        yield f"worked on a copy of the netlist without its {', '.join(sorted(deck.removed))}"
    if held:
        state = "at rest, without noise or schedule" if noisy else "at their final values"
        yield f"the waveforms of {_few(held)} are held {state}"
    if any(_NESTED_MULTIPLIER.search(line) for line in listing if line.count(" m=") > 1):
        yield "a part has an m= inside a subcircuit with another, and ngspice applies only the outer one"
    if wiring.reference:
        yield f"inputs and outputs are counted from a reference of {si(wiring.reference, 'V')}"


def _few(names: list[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)


def _measured(value: float) -> float:
    return float(f"{value:.{_MEASURED_DIGITS}g}")
