"""The sections that show a circuit's parts, and what is wrong with them."""

from collections.abc import Iterator, Sequence

import numpy as np
lazy from matplotlib.figure import Figure
lazy from schemdraw import Drawing

from hopfield_vlsi.engines.bench import Bench
from hopfield_vlsi.errors import HopfieldError
from hopfield_vlsi.model.circuit import Circuit, Wires
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.table import Table
from hopfield_vlsi.model.weights import synapse_count
from hopfield_vlsi.report.content import Picture, Section
from hopfield_vlsi.verification.finding import Finding
lazy from hopfield_vlsi.report.conductances import conductance_figure
lazy from hopfield_vlsi.report.schematic import schematic

_WHOLE_CIRCUIT = 3
_MOST_SYNAPSES_BUILT = 2_000_000


def findings_sections(findings: Sequence[Finding]) -> Iterator[Section]:
    if findings:
        rows = [(finding.element, finding.message) for finding in findings]
        yield Section("Findings", tables=[Table(["part", "what is wrong"], rows)])


def circuit_sections(bench: Bench, findings: Sequence[Finding] = ()) -> Iterator[Section]:
    """The conductance map and the schematic of one chip, as the design calls for it."""

    def draw() -> Figure:
        return conductance_figure(bench.circuit, findings)

    varies = bench.design.hardware.effects("random")
    origin = f"with the mismatch of chip {bench.chip}" if varies else "as designed"
    caption = f"The synapses {origin}." + " Suspect parts are marked." * bool(findings)
    scales = "; ".join(bench.scale_notes)
    yield Section("Conductances", picture=Picture(caption, draw), notes=[scales] * bool(scales))
    named = [finding.element for finding in findings]
    yield schematic_section(bench.circuit, origin, findings, named, bench.design.neuron is not None)


def design_sections(design: Design, seed: int) -> Iterator[Section]:
    """The same for a run that needed no parts, so that they may be too many to list, or impossible."""
    model = design.model
    if not isinstance(model, Circuit) and synapse_count(model.weights) > _MOST_SYNAPSES_BUILT:
        yield Section("Circuit", notes=[f"It is drawn up to {_MOST_SYNAPSES_BUILT:,} synapses."])
        return
    try:
        yield from list(circuit_sections(Bench(design, seed)))
    except HopfieldError as error:
        yield Section("Circuit", notes=[f"It cannot be built: {error}"])


def schematic_section(
    circuit: Circuit,
    origin: str,
    findings: Sequence[Finding] = (),
    named: Sequence[str] = (),
    measured: bool = False,
) -> Section:
    """A small circuit whole; else the first suspect neuron, or the busiest. `named` parts are suspect."""
    counts = np.diff(circuit.conductance.indptr)
    blamed = [finding.neuron for finding in findings if finding.neuron is not None]
    neuron = blamed[0] if blamed else int(counts.argmax())
    whole = circuit.size <= _WHOLE_CIRCUIT
    suspects = [*named, *(f"R{each.neuron}_{each.source}" for each in findings if each.source is not None)]

    def draw() -> Drawing:
        return schematic(circuit, range(circuit.size) if whole else [neuron], suspects, measured)

    subject = "The whole circuit" if whole else f"Neuron {neuron} of {circuit.size:,}"
    sentences = [
        f"{subject}, {origin}.",
        "Each column is the output of the same name; vn is the inverse of v.",
        "Suspect parts are red." * bool(suspects),
        "Ground stands for the reference." * measured,
        "The crossbar's wire segments are left out." * (circuit.wires != Wires()),
    ]
    return Section("Schematic", picture=Picture(" ".join(filter(None, sentences)), draw))
