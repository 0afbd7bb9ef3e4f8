"""The check that penalty problems and linear programs make of their constraints."""

from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.arrays import Array, dimensions, numbers


def linear_system(a_name: str, a: Any, b_name: str, b: Any, variables: int) -> tuple[Array, Array]:
    """Return coefficients (M, variables) and right-hand sides (M,). M is 0 where both are None."""
    if a is None and b is None:
        return np.zeros((0, variables)), np.zeros(0)
    if a is None or b is None:
        raise InputError(f"{a_name} and {b_name} go together; give both, or neither")
    a = np.atleast_2d(numbers(a_name, a.toarray() if sparse.issparse(a) else a))
    b = numbers(b_name, b).ravel()
    if a.shape != (b.size, variables):
        raise InputError(
            f"{a_name} is {dimensions(a.shape)}; give one row for each of the {b.size} values of "
            f"{b_name}, and one column for each of the {variables} variables"
        )
    return a, b
