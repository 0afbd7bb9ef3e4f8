"""A table of results, as the terminal and the report both show it."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""
