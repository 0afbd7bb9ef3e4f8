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
    axes.hist(lengths, bins=41, range=(0.99 * min(lengths), 1.01 * max(lengths)))
    if problem.least_cost is not None:
        axes.axvline(problem.least_cost, color="C3", linestyle="--", label="optimum")
        axes.legend()
    axes.set(xlabel="length", ylabel="trials")
    axes.locator_params(axis="y", integer=True)
    return figure
