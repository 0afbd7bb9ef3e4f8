"""The pages of a yield, a sweep and a budget."""

from collections.abc import Iterator

from hopfield_vlsi.report.content import Facts, Page, Picture, Section
from hopfield_vlsi.report.pages.circuit import design_sections
from hopfield_vlsi.report.pages.provenance import repeat_section
from hopfield_vlsi.studies import wording
from hopfield_vlsi.studies.budgets import Budget
from hopfield_vlsi.studies.standard import GRADES
from hopfield_vlsi.studies.sweeps import Sweep
from hopfield_vlsi.studies.wording import Wording, percent, tolerance, with_interval
from hopfield_vlsi.studies.yields import Yield


def yield_page(result: Yield) -> Page:
    tally = result.estimate.tally
    tiles = {"yield": percent(result.share), "chips": f"{tally.chips:,}"}
    tiles |= {grade: f"{getattr(tally, grade):,}" for grade in GRADES}
    caption = "How the chips came out, and where the lost ones went wrong."
    headline = f"yield {with_interval(result.estimate)} on {tally.chips:,} chips"
    disputed = result.agreement not in (None, 1)
    caution = "ngspice disagrees on a replayed chip" if disputed else None
    sections = _sections(result, wording.yield_wording(result), tiles, caption)
    return Page("Yield", result.design.name, headline + _target(result), sections, result.verdict, caution)


def sweep_page(result: Sweep) -> Page:
    worst = min(result.points, key=lambda point: point.estimate.share)
    place = ", ".join(
        f"{axis.name} = {axis.labels[k]}" for axis, k in zip(result.axes, worst.steps, strict=True)
    )
    tiles = {
        "points": f"{len(result.points):,}",
        "lowest yield": percent(result.yields.min()),
        "highest yield": percent(result.yields.max()),
    }
    headline = f"the lowest yield is {with_interval(worst.estimate)}, at {place}"
    sections = _sections(result, wording.sweep_wording(result), tiles, "The yield at every point.")
    return Page("Sweep", result.design.name, headline + _target(result), sections, result.verdict)


def budget_page(result: Budget) -> Page:
    tiles = {each.key.name: tolerance(each.key, result.together[each.key.name]) for each in result.limits}
    what = ", ".join(f"{name} {value}" for name, value in tiles.items())
    given = f"with {what} together" if result.hardware else "even with ideal values"
    headline = f"yield {with_interval(result.confirmed)} {given}"
    caption = "Each tolerance's scan with its limits, and what costs yield. The red line is the target."
    sections = _sections(result, wording.budget_wording(result), tiles, caption)
    return Page("Tolerance budget", result.design.name, headline + _target(result), sections, result.verdict)


def _sections(result: Yield | Sweep | Budget, said: Wording, tiles: Facts, caption: str) -> Iterator[Section]:
    options = result.options
    facts = {name: value for name, value in said.facts.items() if name not in tiles}
    yield Section(tiles=tiles, facts=facts, notes=said.notes)
    yield Section("Results", picture=Picture.of(result, caption), tables=said.tables)
    yield from design_sections(result.design, options.seed)
    yield repeat_section(result.design, {"seed": options.seed, "slack in the test": options.within or None})


def _target(result: Yield | Sweep | Budget) -> str:
    return "" if result.target is None else f"; the target is {100 * result.target:.10g}%"
