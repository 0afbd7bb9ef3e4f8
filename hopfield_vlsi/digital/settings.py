"""Checks on single settings. Each takes the setting's name and value, and raises InputError."""

from collections.abc import Callable, Collection
from functools import partial
from numbers import Real

from hopfield_vlsi.core.arrays import Sign, numbers, whole
from hopfield_vlsi.errors import InputError, unknown

Check = Callable[[str, object], object]


def number(name: str, value: object, sign: Sign = "any") -> float:
    if not isinstance(value, Real):
        raise InputError(f"{name} is {value!r}; give one number")
    return float(numbers(name, float(value), sign))


positive = partial(number, sign="positive")
non_negative = partial(number, sign="non-negative")
count = partial(whole, least=1)


def share(name: str, value: object) -> float:
    checked = number(name, value)
    if not 0 <= checked <= 1:
        raise InputError(f"{name} is {value}; give a number from 0 to 1")
    return checked


def one_of(choices: Collection[str]) -> Check:
    def check(name: str, value: object) -> None:
        if not isinstance(value, str) or value not in choices:
            raise unknown(name, value, choices)

    return check


def optional(check: Check) -> Check:
    return lambda name, value: value is None or check(name, value)
