"""The picture of any result."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from matplotlib.figure import Figure

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import replacing

# By name, so that drawing one kind of result does not load every other. A Solution goes by its problem.
_PICTURES = {
    "Verification": "waveforms:verification_figure",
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
}


def figure(result: Any) -> Figure:
    """Return the matplotlib figure of a result."""
    subject = result.problem if type(result).__name__ == "Solution" else result
    for kind in type(subject).__mro__:
        if kind.__name__ in _PICTURES:
            return resolve_name(f"hopfield_vlsi.report.{_PICTURES[kind.__name__]}")(result)
    raise InputError(f"there is no picture of a {type(subject).__name__}")


def save_figure(result: Any, path: str | Path) -> None:
    """Write a result's figure, in the format that the file's suffix names."""
    drawn = figure(result)
    with replacing(path) as scratch:
        drawn.savefig(scratch, format=scratch.suffix[1:] or "png")
