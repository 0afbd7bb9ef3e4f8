"""The pages of an audit, and of a netlist read by itself."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import cast

from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.result import Audit
from hopfield_vlsi.auditing.wording import audit_facts, extraction_facts
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.report.content import Page, Picture, Section
from hopfield_vlsi.report.pages.circuit import findings_sections, schematic_section
from hopfield_vlsi.report.pages.provenance import chip_facts, repeat_section
from hopfield_vlsi.verification.finding import Finding


def audit_page(result: Audit) -> Page:
    found = result.extraction

    def sections() -> Iterator[Section]:
        coverage = {"transient coverage": f"{result.transient.coverage:.1%}"}
        yield Section(tiles={"findings": len(result.findings), **_counts(found), **coverage})
        yield from findings_sections(result.findings)
        picture = Picture.of(result, "The netlist's synapses, with suspect parts marked.")
        yield Section("The check", facts=audit_facts(result), picture=picture, notes=result.notes)
        yield from _schematic(found, result.findings)
        yield repeat_section(result.design, chip_facts(result.seed, result.chip, found.netlist_hash))

    name = f"{found.path.name} against {result.design.name}"
    return Page("Netlist audit", name, result.reason, sections(), result.verdict)


def extraction_page(result: Extraction) -> Page:
    def sections() -> Iterator[Section]:
        notes = result.notes + result.omissions
        yield Section(tiles=_counts(result), facts=extraction_facts(result), notes=notes)
        yield from _schematic(result)
        yield repeat_section(result.design, {"netlist SHA-256": result.netlist_hash})

    headline = f"{result.wiring.size:,} neurons on the {result.wiring.topology} topology"
    return Page("Extracted design", result.path.name, headline, sections())


def _counts(found: Extraction) -> dict[str, str]:
    counts = {
        "neurons": found.wiring.size,
        "synapses": found.conductance.nnz,
        "parts": len(found.wiring.elements),
    }
    return {name: f"{count:,}" for name, count in counts.items()}


def _schematic(found: Extraction, findings: Sequence[Finding] = ()) -> Iterator[Section]:
    with suppress(InputError):  # a neuron lacks a part that the drawing needs, and a finding says so
        origin = "with the values read from the netlist, under this tool's names for parts and nodes"
        yield schematic_section(cast(Circuit, found.design.model), origin, findings)
