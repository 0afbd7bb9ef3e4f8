"""What the pages of a yield, a sweep and a budget share."""

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.engines.sections import design_sections
from hopfield_vlsi.pages.page import Facts, Page, Section
from hopfield_vlsi.studies.runner import StudyOptions


def method_facts(options: StudyOptions, target: float | None, good_when: str) -> Facts:
    return {
        "target": None if target is None else f"{100 * target:.10g}%",
        "a chip is good when": good_when,
        "method": f"{options.engine} engine, {100 * options.confidence:g}% confidence",
    }


def study_page(
    kind: str, headline: str, verdict: str | None, section: Section, design: Design, options: StudyOptions
) -> Page:
    """The `section` holds all the results; its picture and tables are set below its figures."""
    target = section.facts["target"]
    figures = Section(tiles=section.tiles, facts=section.facts, notes=[f"note: {n}" for n in section.notes])
    results = Section("Results", picture=section.picture, tables=[t for t in section.tables if t.rows])
    return Page(
        kind,
        design.name,
        headline + f"; the target is {target}" * bool(target),
        [figures, results],
        design_sections(design, options.seed),
        verdict,
        design=design,
        run={"seed": options.seed, "slack in the test": options.within or None},
    )
