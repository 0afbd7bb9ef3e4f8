"""Solved problems as labelled sentences and tables, for the terminal and the report alike."""

from collections.abc import Sequence
from itertools import groupby
from math import isfinite
from statistics import median
from typing import Any, cast

import numpy as np

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.model.problem import Answer
from hopfield_vlsi.model.units import parts_text, si
from hopfield_vlsi.studies.chance import chance_of_optimum
from hopfield_vlsi.studies.recall import RecallRates, Recalls
from hopfield_vlsi.studies.transfer import UNSETTLED, TransferCurve
lazy from hopfield_vlsi.problems.adc import Conversion
lazy from hopfield_vlsi.problems.lp import Optimum
lazy from hopfield_vlsi.problems.tsp import TSP, Tour

Facts = dict[str, object]
_LISTED = 64


def run_facts(solution: Solution) -> Facts:
    answers = solution.answers
    return {
        "valid trials": f"{sum(answer.valid for answer in answers):,} of {len(answers):,}",
        "first invalid trial": next((answer.reason for answer in answers if not answer.valid), None),
        "simulated time per run": solution.circuit_time and si(solution.circuit_time, "s"),
        "parts": parts_text(solution.part_count()),
    }


def tour_facts(problem: TSP, tours: Sequence[Tour]) -> Facts:
    valid, optimum = [tour for tour in tours if tour.valid], problem.least_cost
    if not valid:
        return {"best tour": "none"}

    def length(value: float) -> str:
        return f"{value:.8g}" + (f" ({round(value / optimum - 1, 4) + 0.0:+.2%})" if optimum else "")

    lengths, names = [tour.length or 0.0 for tour in valid], problem.names or range(problem.cities)
    reached = sum(bool(problem.is_right(tour)) for tour in valid) / len(tours)
    return {
        "best tour": ", ".join(str(names[city]) for city in valid[np.argmin(lengths)].tour or ()),
        "best length": length(min(lengths)),
        "median valid length": length(median(lengths)),
        "optimum": optimum and f"{optimum:.8g}, reached in {reached:.0%} of trials",
    }


def best_facts(best: Answer | None) -> Facts:
    """Any answer's own fields, the single values first."""
    if best is None:
        return {"result": "no valid trial"}
    fields = [(k, v) for k, v in vars(best).items() if k not in ("valid", "cost", "reason")]
    single = {f"best {k}": f"{v:.12g}" if isinstance(v, float) else v for k, v in fields if not np.ndim(v)}
    return single | {
        k: np.array2string(np.ravel(v), threshold=_LISTED, max_line_width=1000)
        for k, v in fields
        if np.ndim(v)
    }


def chance_facts(solution: Solution) -> Facts:
    chance = chance_of_optimum(solution)
    (low, high), seconds = chance.interval, chance.simulated_time_to_99
    goal = f"reaching the optimum, {chance.target:.12g}" if chance.known else "matching the best found"
    return {
        f"chance of {goal}": f"{chance.chance:.2f} (95% interval {low:.2f} to {high:.2f})",
        "simulated time to 99%": seconds and (si(seconds, "s") if isfinite(seconds) else "not reached"),
    }


def lp_facts(solution: Solution) -> Facts:
    """Where there is no optimum, the outputs are not a solution and must not pass for one."""
    answer = cast("Optimum", solution.best or solution.answers[0])
    if not answer.valid:
        return {"status": f"{answer.status}: {answer.reason}"}
    x = np.array2string(answer.x, formatter={"float": "{:.6g}".format})
    return {"status": answer.status, "objective": f"{answer.objective:.6g}", "x": x}


def conversion_facts(solution: Solution) -> Facts:
    answer = cast("Conversion", solution.answers[0])
    return {
        "input": answer.input,
        "code": answer.reason or answer.code,
        "nearest code": "yes" if solution.problem.is_right(answer) else "no",
    }


def transfer_facts(curve: TransferCurve) -> Facts:
    points = len(curve.inputs)
    facts: Facts = {
        "inputs right": f"{points - curve.wrong.size} of {points}",
        "codes": _listed(curve.codes) + " (-1 did not settle)" * (UNSETTLED in curve.codes),
        "wrong at": _listed(curve.wrong) if curve.wrong.size else None,
    }
    if curve.rising is not None and curve.falling is not None:
        facts |= {
            "no reset, rising": _listed([code for code, _ in groupby(curve.rising)]),
            "no reset, falling": _listed([code for code, _ in groupby(curve.falling[::-1])]),
            "hysteresis": f"up to {curve.hysteresis} LSB",
        }
    return facts


def recalls_title(recalls: Recalls) -> str:
    right = recalls.right
    return (
        f"{sum(right)} of {len(right)} cues recalled on {recalls.engine}, by the {recalls.memory.rule} rule"
    )


def recall_results(recalls: Recalls) -> list[str]:
    """Where each cue led."""
    return [
        answer.reason or f"pattern {answer.pattern}" + ", not the nearest to the cue" * (not right)
        for answer, right in zip(recalls.answers, recalls.right, strict=True)
    ]


def recall_advice(recalls: Recalls) -> list[str]:
    if recalls.memory.rule == "hebb" and not all(recalls.right):
        return ["If the patterns resemble each other, or are many, use the projection rule."]
    return []


def rates_table(rates: RecallRates) -> tuple[list[str], list[list[Any]], str]:
    """The header, the rows and the title."""
    header = ["stored", "load", *(f"{share:.0%} noise" for share in rates.noise)]
    rows = [
        [count, f"{count / rates.neurons:.3f}", *(f"{rate:.2f}" for rate in row)]
        for count, row in zip(rates.stored, rates.rates, strict=True)
    ]
    return header, rows, f"share of {rates.trials} cues recalled exactly"


def _listed(values: Any) -> str:
    return " ".join(f"{value:g}" for value in values[:_LISTED]) + " ..." * (len(values) > _LISTED)
