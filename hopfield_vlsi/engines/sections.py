"""The sections of a page that show a circuit's parts, and what is wrong with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.weights import synapse_count
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.errors import HopfieldError
from hopfield_vlsi.pages.page import Facts, Page, Picture, Section, Suspect
lazy from hopfield_vlsi.engines.conductances import conductance_figure
lazy from hopfield_vlsi.spice.schematic import schematic_section

_MOST_SYNAPSES_BUILT = 2_000_000


def chip_facts(seed: int, chip: int, netlist_hash: str | None = None) -> Facts:
    return {"seed and chip": f"seed {seed}, chip {chip}", "netlist SHA-256": netlist_hash}


def circuit_sections(run: Run, suspects: Sequence[Suspect] = ()) -> Iterator[Section]:
    """Yield the conductance map and the schematic of one chip, as the design calls for it."""
    varies = run.design.hardware.effects("random")
    origin = f"with the mismatch of chip {run.number}" if varies else "as designed"
    caption = f"The synapses {origin}." + " Suspect parts are marked." * bool(suspects)
    picture = Picture(caption, lambda: conductance_figure(run.chip.circuit, suspects))
    yield Section("Conductances", picture=picture, facts={"scales": "; ".join(run.scale_notes) or None})
    named = [element for element, _, _ in suspects]
    yield schematic_section(run.chip.circuit, origin, suspects, named, run.design.neuron is not None)


def design_sections(design: Design, seed: int) -> Iterator[Section]:
    """Yield the same for a run that needed no parts, so that they may be too many to list, or impossible."""
    model = design.model
    if not isinstance(model, Circuit) and synapse_count(model.weights) > _MOST_SYNAPSES_BUILT:
        yield Section("Circuit", notes=[f"It is drawn up to {_MOST_SYNAPSES_BUILT:,} synapses."])
        return
    try:
        yield from list(circuit_sections(Run(design, seed)))
    except HopfieldError as error:
        yield Section("Circuit", notes=[f"It cannot be built: {error}"])


def on_engine(page: Page, design: Design, engine: str, seed: int) -> Page:
    """Complete the page of runs on any engine. A digital model has no circuit to show."""
    is_circuit = engine in CIRCUIT_ENGINES
    used = f"the {engine} engine" if is_circuit else f"{engine}, a digital model"
    appendix = chain(page.appendix, design_sections(design, seed) if is_circuit else ())
    run = {"engine": used, "seed": seed, **page.run}
    return replace(page, kind=f"{page.kind} on {used}", appendix=appendix, design=design, run=run)
