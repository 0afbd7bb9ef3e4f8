"""Files with two readings. A reader asks which is meant, but what a stored design means must not change."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from hopfield_vlsi.errors import InputError

_DESIGN: ContextVar[Path | None] = ContextVar("the design file being read", default=None)


@contextmanager
def within_design(file: Path) -> Iterator[None]:
    """Within the block, a doubt is settled as the design format settles it."""
    with _DESIGN.set(file):
        yield


def assumes(reading: str) -> bool:
    """Within a design, note the `reading` that its format takes, with the way to the other, and say so."""
    if design := _DESIGN.get():
        logging.getLogger(__name__).warning("note on %r: %s", str(design), reading)
    return design is not None


def ask(question: str, reading: str) -> None:
    """Refuse with the `question`, unless a design is being read, which takes that `reading`."""
    if not assumes(reading):
        raise InputError(question)
