"""Checks that turn what users pass into read-only float arrays."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfield_vlsi.errors import InputError

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Sign = Literal["any", "positive", "non-negative"]


def numbers(name: str, values: ArrayLike, sign: Sign = "any") -> Array:
    """Return `values` as a finite, read-only copy, or name the first entry that is wrong."""
    try:
        array = np.asarray(values)
        if np.iscomplexobj(array):
            raise TypeError
        array = array.astype(float)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"{name} must hold real numbers, in rows of equal length") from None
    wrong = ~np.isfinite(array)
    if sign != "any":
        wrong |= array <= 0 if sign == "positive" else array < 0
    if wrong.any():
        index = tuple(np.argwhere(wrong)[0])
        wanted = "finite" if sign == "any" else sign
        raise InputError(f"{entry(name, index)} is {array[index]:g}; give a {wanted} number")
    array.flags.writeable = False
    return array


def per_neuron(name: str, values: ArrayLike, size: int, sign: Sign = "any") -> Array:
    """Return one value per neuron, shape (size,), from a number, a row or a column."""
    array = numbers(name, values, sign)
    if array.ndim == 0:
        return np.broadcast_to(array, size)
    if array.size != size or max(array.shape) != size:
        found = dimensions(array.shape)
        raise InputError(f"{name} has {found} values for {size} neurons; give one number, or one per neuron")
    return array.reshape(size)


def single(name: str, value: ArrayLike, sign: Sign = "any") -> float:
    """Return one number, which may come in a list of one."""
    return float(per_neuron(name, value, 1, sign)[0])


def whole(name: str, value: object, least: int = 0) -> int:
    """Return `value` as an integer of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} is {value!r}; give a whole number of at least {least}")
    return int(value)


def entry(name: str, index: Iterable[int]) -> str:
    """Return, for example, ``weights[2][5]``."""
    return name + "".join(f"[{i}]" for i in index)


def dimensions(shape: Iterable[int]) -> str:
    """Return, for example, ``3 x 4``."""
    return " x ".join(map(str, shape))


def assign(frozen: object, **fields: object) -> None:
    """Set the fields of a frozen dataclass from its constructor."""
    vars(frozen).update(fields)
