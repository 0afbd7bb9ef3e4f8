"""Units for a program's variables and rows, chosen from the sizes of its coefficients alone."""

import numpy as np
from numpy.linalg import norm

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.problems.lp.program import Program

LIMIT = 0.25
"""The size of a typical limit, as a share of the swing. It leaves the variables room below the rails."""
PULL = 0.075
"""The size of a large cost. More moves the variables faster, but magnifies the resistors' errors."""
_LEAN = 0.6
_GEOMETRIC_ROUNDS = 20
_RUIZ_ROUNDS = 3
"""More would even out the matrix at the cost of the limits, which say where the optimum lies."""


def scale_factors(program: Program, stated: int) -> tuple[Array, Array, float]:
    """Return the factors of the rows, of the columns and of the objective that bring a program near 1.

    The rows after the first `stated` are bounds, which say nothing of how the variables relate.
    """
    rows, limits, cost = program.rows, program.limits, program.cost
    across, down = _geometric(np.block([[rows, limits[:, None]], [cost, 0]]))
    room, tied = _room(program), rows[:stated].any(axis=0)
    across, down = _leaning(across[:-1], _reciprocal(np.abs(limits), 0.0)), _leaning(down[:-1], room)
    columns = _equilibrated(rows[:stated], across[:stated], down)
    # Loose rows and prohibitive costs play no part in the optimum, so they do not set the scale.
    columns *= (_quantile(room / columns * tied, 0.5) or 1.0) / LIMIT
    pulls = cost * columns * tied
    objective = PULL / (_quantile(pulls * (cost * program.signs <= 0), 0.75) or _quantile(pulls, 0.25) or 1.0)
    # A variable that no row ties to the others has only its bounds and its cost to go by.
    for j in np.flatnonzero(~tied):
        sizes = np.array([room[j] / LIMIT, cost[j] and PULL / (objective * cost[j])])
        columns[j] = _quantile(sizes, 0.5) or 1.0
    lengths = np.where(rows.any(axis=1), norm(rows * columns, axis=1), np.abs(limits) / LIMIT)
    return _reciprocal(lengths), columns, objective


def _geometric(matrix: Array) -> tuple[Array, Array]:
    """Return the factors that give each row and column a geometric mean of 1, whatever their units were."""
    present = matrix != 0
    logs, down = np.log(np.abs(matrix), where=present, out=np.zeros(matrix.shape)), np.zeros(matrix.shape[1])
    for _ in range(_GEOMETRIC_ROUNDS):
        across = -(logs.sum(axis=1) + present @ down) * _reciprocal(present.sum(axis=1))
        down = -(logs.sum(axis=0) + across @ present) * _reciprocal(present.sum(axis=0))
    return np.exp(across), np.exp(down)


def _room(program: Program) -> Array:
    """Return how far each variable could go alone before it uses up a row's limit, or zero if none says."""
    amounts = program.amounts
    blocked = (program.rows * program.signs <= 0) | program.equal[:, None]
    room = amounts.min(axis=0, where=blocked, initial=np.inf)
    return np.nan_to_num(np.where(room < np.inf, room, amounts.min(axis=0, initial=np.inf)), posinf=0.0)


def _leaning(factors: Array, wishes: Array) -> Array:
    """Move factors most of the way to the proportions of the `wishes`, of which zero is no wish."""
    ratios = wishes / factors
    return factors * np.where(ratios > 0, ratios / (_quantile(ratios, 0.5) or 1.0), 1.0) ** _LEAN


def _equilibrated(matrix: Array, across: Array, down: Array) -> Array:
    """Return the column factors after evening out the rows' and columns' lengths (Ruiz's iteration)."""
    for _ in range(_RUIZ_ROUNDS):
        scaled = across[:, None] * matrix * down
        across = across * np.sqrt(_reciprocal(norm(scaled, axis=1)))
        down = down * np.sqrt(_reciprocal(norm(scaled, axis=0)))
    return down


def _reciprocal(values: Array, of_zero: float = 1.0) -> Array:
    return np.divide(1.0, values, where=values != 0, out=np.full(values.shape, of_zero))


def _quantile(values: Array, share: float) -> float:
    """Return a quantile of the sizes that are not zero, on a logarithmic scale, or zero."""
    return float(np.exp(np.quantile(np.log(np.abs(values[values != 0])), share))) if values.any() else 0.0
