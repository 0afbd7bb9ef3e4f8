"""The pages of a verification, of many, and of a sign-off without ngspice."""

from collections.abc import Iterator
from functools import partial

import numpy as np
lazy from matplotlib.figure import Figure

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.model.reading import Reading
from hopfield_vlsi.model.table import Table
from hopfield_vlsi.model.trajectory import Outcomes, Status
from hopfield_vlsi.report.content import Facts, Page, Picture, Section
from hopfield_vlsi.report.figures import drawer_of
from hopfield_vlsi.report.pages.circuit import circuit_sections, findings_sections
from hopfield_vlsi.report.pages.provenance import chip_facts, repeat_section
from hopfield_vlsi.verification.result import Verification
from hopfield_vlsi.verification.signoff import SignOff
from hopfield_vlsi.verification.suite import Case, Suite
from hopfield_vlsi.verification.wording import answers, signoff_facts, verification_facts
lazy from hopfield_vlsi.report.waveforms import outputs_figure

_TILES = "settling time", "static power", "energy per solution", "margin"
_DRAWN_CASES = 6
_WAVEFORMS = "The dashed ODE lies on ngspice's waveforms where they agree. The error is the worst neuron's."


def verification_page(result: Verification) -> Page:
    def sections() -> Iterator[Section]:
        signoff, bench = result.signoff, result.signoff.bench
        figures = signoff_facts(signoff, signoff.lags)
        tiles = {"largest error / peak": f"{result.max_error:.1e}", **_tiles(figures)}
        intended = "Settling time, power and margin are the design's, not those of the faulty netlist."
        notes = [intended] if result.findings else []
        yield Section(tiles=tiles, facts=_beyond_the_verdict(result), notes=notes)
        yield from findings_sections(result.findings)
        waveforms, facts = Picture.of(result, _WAVEFORMS), verification_facts(result)
        yield Section("ngspice over the ODE", picture=waveforms, facts=facts, notes=result.notes)
        yield _answer_section(signoff, result.reading, "ngspice")
        yield _power_section(signoff, figures)
        yield from circuit_sections(bench, result.findings)
        yield repeat_section(result.design, chip_facts(bench.seed, bench.chip, result.netlist_hash))

    return Page(
        "Verification", result.design.name, result.reason, sections(), result.verdict, _caution(result)
    )


def signoff_page(result: SignOff) -> Page:
    bench = result.bench

    def sections() -> Iterator[Section]:
        figures = signoff_facts(result)
        yield Section(tiles=_tiles(figures), notes=["These figures come from the ODE; ngspice was not run."])
        yield _power_section(result, figures)
        yield Section("Waveforms", picture=Picture.of(result.waves, "The ODE of the parts, in volts."))
        yield _answer_section(result, result.reading, "ode")
        yield from circuit_sections(bench)
        yield repeat_section(bench.design, chip_facts(bench.seed, bench.chip))

    return Page("Sign-off figures", bench.design.name, result.reading.describe(), sections())


def suite_page(suite: Suite) -> Page:
    verdicts = [case.verdict for case in suite.cases]
    counts = {verdict: verdicts.count(verdict) for verdict in ("pass", "fail", "inconclusive", "error")}
    warned = [case for case in suite.cases if _case_caution(case)]

    def sections() -> Iterator[Section]:
        worst_first = sorted(suite.cases, key=lambda case: (case.verdict == "pass", case not in warned))
        rows = [(case.path, case.verdict, _case_caution(case) or case.reason) for case in worst_first]
        yield Section(tiles=counts, tables=[Table(["design", "verdict", "why"], rows)])
        for rank, case in enumerate(worst_first):
            if isinstance(case.outcome, Verification):
                yield _case_section(case, case.outcome, drawn=rank < _DRAWN_CASES)

    headline = f"{counts['pass']} of {len(verdicts)} designs pass"
    caution = f"{len(warned)} of those that pass would not work as a chip" if warned else None
    return Page(
        "Verification", f"{len(verdicts)} designs", headline, sections(), suite.worst.verdict, caution
    )


def _case_section(case: Case, result: Verification, drawn: bool) -> Section:
    bench = result.signoff.bench
    run = chip_facts(bench.seed, bench.chip, result.netlist_hash)
    facts = {**answers(result), "result in ngspice": result.reading.describe()}
    return Section(
        str(case.path),
        case.verdict,
        facts=facts | {"largest error": result.worst, **run},
        picture=Picture.of(result, _WAVEFORMS) if drawn else None,
        tables=[table for section in findings_sections(result.findings) for table in section.tables],
    )


def _case_caution(case: Case) -> str | None:
    if case.verdict == "pass" and isinstance(case.outcome, Verification):
        return _caution(case.outcome)
    return None


def _caution(result: Verification) -> str | None:
    """A pass of the model alone does not say that the chip does its job."""
    hidden = result.demand == "model" and result.verdict != "fail" and result.chip_check.verdict != "pass"
    return result.chip_check.reason if hidden else None


def _beyond_the_verdict(result: Verification) -> Facts:
    """Of an answer that the page's headline already gives, the verdict alone is repeated."""
    checks = result.model_check, result.chip_check
    repeated = {": ".join(check): check.verdict for check in checks if check.reason in result.reason}
    return {question: repeated.get(answer or "", answer) for question, answer in answers(result).items()}


def _tiles(figures: Facts) -> Facts:
    return {name: figures[name] or "not settled" for name in _TILES if figures[name] or name == _TILES[0]}


def _power_section(result: SignOff, figures: Facts) -> Section:
    caption = "From the ODE. In the shaded half, a real pole leaves the start and a complex pair oscillates."
    rest = {name: value for name, value in figures.items() if name not in _TILES}
    return Section("Power and stability", facts=rest, picture=Picture.of(result, caption))


def _answer_section(result: SignOff, reading: Reading, engine: str) -> Section:
    """The problem's own picture where there is one, and otherwise the outputs."""
    design, status = result.bench.design, Status.UNSETTLED if reading.bits is None else Status.SETTLED
    picture = Picture(
        "Each neuron's output at the end of the run.", partial(_outputs, result, reading, engine)
    )
    if design.problem:
        ends = Outcomes(reading.final_outputs[None], np.array([status], np.int8), result.waves.t[-1:])
        solution = Solution(design, design.problem, engine, result.bench.seed, ends)
        if drawer_of(solution):
            picture = Picture.of(solution, "Read from the outputs at the end of the run, with no repair.")
    return Section("Answer", facts={f"on {engine}": reading.describe()}, picture=picture)


def _outputs(result: SignOff, reading: Reading, engine: str) -> Figure:
    return outputs_figure(reading.final_outputs, engine, result.ideal_waves.final_outputs)
