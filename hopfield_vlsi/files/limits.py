"""How large an input may be. Each limit is checked before the memory is asked for."""

from math import prod

from hopfield_vlsi.errors import InputError

MAX_FILE_BYTES = 250_000_000
MAX_DESIGN_BYTES = 20_000_000
MAX_VALUES = 25_000_000
MAX_SIDE = 2_000_000
MAX_NODES = 200_000


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what} are past the limit of {limit:,}; use a smaller or a sparse array")


def check_shape(shape: tuple[int, ...], stored: int | None = None) -> None:
    """Refuse an array that is too large. A sparse one gives the number of values `stored`."""
    at_most(max(shape, default=0), MAX_SIDE, "rows or columns")
    at_most(prod(shape) if stored is None else stored, MAX_VALUES, "values")
