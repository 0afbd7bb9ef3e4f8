"""The pages of solved problems."""

from collections.abc import Iterator
from typing import cast

lazy from matplotlib.figure import Figure

from hopfield_vlsi.engines.compare import Comparison
from hopfield_vlsi.engines.names import CIRCUIT_ENGINES
from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.table import Table
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.problems.lp import LinearProgram, Optimum
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.problems.spins import SpinProblem
from hopfield_vlsi.problems.tsp import TSP, Tour
from hopfield_vlsi.report import answer_wording as wording
from hopfield_vlsi.report.content import Facts, Page, Picture, Section
from hopfield_vlsi.report.figures import drawer_of
from hopfield_vlsi.report.pages.circuit import design_sections
from hopfield_vlsi.report.pages.provenance import repeat_section
from hopfield_vlsi.studies.recall import RecallRates, Recalls
from hopfield_vlsi.studies.transfer import TransferCurve
lazy from hopfield_vlsi.report.trials import lengths_figure

_TILES = (
    *("best length", "median valid length", "best cut", "best objective", "best energy", "best pattern"),
    *("objective", "input", "code", "valid trials", "simulated time per run", "simulated time to 99%"),
)


def solution_page(solution: Solution) -> Page:
    answer, trials = _answer_facts(solution), len(solution.answers)
    leading = list((_tiles(answer) or answer).items())[: 2 if trials == 1 else 1]
    said = ", ".join(f"{name}: {value}" for name, value in leading if value is not None) or "a valid answer"

    def lengths() -> Figure:
        return lengths_figure(solution, cast(TSP, solution.problem))

    def sections() -> Iterator[Section]:
        facts = {**answer, **wording.run_facts(solution)}
        tiles = _tiles(facts)
        yield Section(tiles=tiles, facts={name: value for name, value in facts.items() if name not in tiles})
        if drawer_of(solution):
            caption = f"Trial {solution.best_trial or 0}, read from its outputs with no repair."
            yield Section("Answer", picture=Picture.of(solution, caption))
        if isinstance(solution.problem, TSP) and solution.best and trials > 1:
            yield Section("All trials", picture=Picture("The lengths of the valid tours.", lengths))
        yield from _closing(solution.design, solution.engine, solution.seed, {"trials": f"{trials:,}"})

    valid = sum(each.valid for each in solution.answers)
    headline = f"{said}; {valid:,} of {trials:,} trials valid" if trials > 1 else said
    kind = f"{type(solution.problem).__name__} on {_engine(solution.engine)}"
    return Page(kind, solution.design.name, headline, sections(), _failure(solution))


def comparison_page(comparison: Comparison) -> Page:
    first, scores = next(iter(comparison.solutions.values())), comparison.scores
    rows = [
        (
            name,
            f"{each.valid_rate:.0%}",
            f"{each.best_rate:.0%}",
            _cost(each.best_cost),
            _cost(each.median_cost),
        )
        for name, each in scores.items()
    ]
    table = Table(["engine", "valid", "reached the best", "best cost", "median cost"], rows)
    headline = "reached the best cost found: " + ", ".join(f"{row[0]} {row[2]}" for row in rows)

    def sections() -> Iterator[Section]:
        yield Section(tables=[table])
        yield repeat_section(first.design, {"seed": first.seed, "trials": f"{len(first.answers):,}"})

    return Page("Engines compared", first.design.name, headline, sections())


def recalls_page(recalls: Recalls) -> Page:
    def sections() -> Iterator[Section]:
        picture = Picture.of(recalls, "The first patterns, the first cues, and where each of those led.")
        table = Table(["cue", "result"], list(enumerate(wording.recall_results(recalls))))
        yield Section(picture=picture, tables=[table], notes=wording.recall_advice(recalls))
        yield from _closing(recalls.design, recalls.engine, recalls.seed, {})

    verdict = "pass" if all(recalls.right) else "fail"
    return Page("Recall", recalls.design.name, wording.recalls_title(recalls), sections(), verdict)


def recall_rates_page(rates: RecallRates) -> Page:
    def sections() -> Iterator[Section]:
        picture = Picture.of(rates, "The bands are 95% intervals.")
        yield Section(picture=picture, tables=[Table(*wording.rates_table(rates))])
        yield from _closing(
            rates.design, rates.engine, rates.seed, {"trials": f"{rates.trials:,} at each point"}
        )

    first, last = (f"{rates.rates[-1, k]:.0%} at {rates.noise[k]:.0%} noise" for k in (0, -1))
    headline = f"{rates.stored[-1]} patterns in {rates.neurons:,} neurons: recall is {first}, and {last}"
    return Page("Recall against noise and load", rates.design.name, headline, sections())


def transfer_page(curve: TransferCurve) -> Page:
    facts = wording.transfer_facts(curve)

    def sections() -> Iterator[Section]:
        yield Section(facts=facts, picture=Picture.of(curve, "The grey line is the ideal converter."))
        yield from _closing(curve.design, curve.engine, curve.seed, {})

    headline = f"{facts['inputs right']} inputs give the nearest code"
    return Page(
        "A/D converter", curve.design.name, headline, sections(), "fail" if curve.wrong.size else "pass"
    )


def _failure(solution: Solution) -> str | None:
    """A search that ends short of the optimum has not failed, nor has an LP that is shown to have none."""
    first = solution.answers[0]
    match solution.problem:
        case LinearProgram():
            return "inconclusive" if cast(Optimum, solution.best or first).status == "undecided" else None
        case ADC() | Memory():
            return None if solution.problem.is_right(first) else "fail"
    return None if solution.best else "fail"


def _answer_facts(solution: Solution) -> Facts:
    match solution.problem:
        case TSP():
            return wording.tour_facts(solution.problem, cast(list[Tour], solution.answers))
        case LinearProgram():
            return wording.lp_facts(solution)
        case ADC():
            return wording.conversion_facts(solution)
        case SpinProblem():
            return wording.best_facts(solution.best) | wording.chance_facts(solution)
    return wording.best_facts(solution.best)


def _tiles(facts: Facts) -> Facts:
    return {name: value for name, value in facts.items() if name in _TILES and value is not None}


def _closing(design: Design, engine: str, seed: int, run: Facts) -> Iterator[Section]:
    if engine in CIRCUIT_ENGINES:
        yield from design_sections(design, seed)
    yield repeat_section(design, {"engine": _engine(engine), "seed": seed, **run})


def _engine(name: str) -> str:
    return f"the {name} engine" if name in CIRCUIT_ENGINES else f"{name}, a digital model"


def _cost(cost: float | None) -> str:
    return "none" if cost is None else f"{cost:.7g}"
