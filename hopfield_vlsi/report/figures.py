"""The picture of any result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import replacing
from hopfield_vlsi.report.kinds import function_for

# A Solution goes by its problem.
_PICTURES = {
    "Verification": "waveforms:verification_figure",
    "Trajectory": "waveforms:trajectory_figure",
    "SignOff": "signoff:signoff_figure",
    "MaxCut": "answers:maxcut_figure",
    "Assignment": "answers:assignment_figure",
    "SpinProblem": "answers:spins_figure",
    "ADC": "answers:conversion_figure",
    "LinearProgram": "answers:lp_figure",
    "Memory": "problem_curves:memory_figure",
    "Recalls": "problem_curves:recalls_figure",
    "RecallRates": "problem_curves:recall_rates_figure",
    "TransferCurve": "problem_curves:transfer_figure",
    "Audit": "audit:audit_figure",
    "Yield": "studies:yield_figure",
    "Sweep": "studies:sweep_figure",
    "Budget": "studies:budget_figure",
    "TSP": "tsp:tour_figure",
    "NeuronModel": "devices:neuron_figure",
}


def figure(result: Any) -> Figure:
    """Return the matplotlib figure of a result."""
    draw = drawer_of(result)
    if draw is None:
        raise InputError(f"there is no picture of a {type(_subject(result)).__name__}")
    return draw(result)


def save_figure(result: Any, path: str | Path) -> None:
    """Write a result's figure, in the format that the file's suffix names."""
    drawn = figure(result)
    with replacing(path) as scratch:
        drawn.savefig(scratch, format=scratch.suffix[1:] or "png")


def drawer_of(result: Any) -> Callable[[Any], Figure] | None:
    """None if there is no picture, as for a problem of the user's own."""
    return function_for(_subject(result), _PICTURES)


def _subject(result: Any) -> Any:
    return result.problem if type(result).__name__ == "Solution" else result
