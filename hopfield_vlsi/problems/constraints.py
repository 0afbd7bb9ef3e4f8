"""The check that penalty problems and linear programs make of their constraints."""

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import assign, dimensions, numbers
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.posed import Posed


def check_system(problem: Posed, a_name: str, b_name: str, variables: int) -> None:
    """Make two of its arguments coefficients (M, variables) and right-hand sides (M,). None is M = 0."""
    a, b = getattr(problem, a_name), getattr(problem, b_name)
    if a is None and b is None:
        return problem._resolve(**{a_name: np.zeros((0, variables)), b_name: np.zeros(0)})
    if a is None or b is None:
        raise InputError(f"{a_name} and {b_name} go together; give both, or neither")
    a = np.atleast_2d(numbers(a_name, a.toarray() if sparse.issparse(a) else a))
    b = numbers(b_name, b).ravel()
    if a.shape != (b.size, variables):
        raise InputError(
            f"{a_name} is {dimensions(a.shape)}; give one row for each of the {b.size} values of "
            f"{b_name}, and one column for each of the {variables} variables"
        )
    return assign(problem, **{a_name: a, b_name: b})
