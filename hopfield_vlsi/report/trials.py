"""How the tours of many trials are spread."""

from matplotlib.figure import Figure

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.problems.tsp import TSP
from hopfield_vlsi.report.style import new_figure


def lengths_figure(solution: Solution, problem: TSP) -> Figure:
    figure = new_figure(8, 2.6)
    axes = figure.subplots()
    lengths = [answer.cost or 0.0 for answer in solution.answers if answer.valid]
    # Equal tours can differ in their last digit, which is too narrow a range to divide.
    room = 0.01 * max(map(abs, lengths))
    axes.hist(lengths, bins=41, range=(min(lengths) - room, max(lengths) + room))
    if problem.least_cost is not None:
        axes.axvline(problem.least_cost, color="C3", linestyle="--", label="optimum")
        axes.legend()
    axes.set(xlabel="length", ylabel="trials")
    axes.locator_params(axis="y", integer=True)
    return figure
