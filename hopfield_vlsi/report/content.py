"""What a report says, apart from how it is laid out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from hopfield_vlsi.report.figures import figure

if TYPE_CHECKING:  # a dataclass would resolve a lazy import
    from matplotlib.figure import Figure
    from schemdraw import Drawing

    from hopfield_vlsi.model.table import Table

Facts = Mapping[str, object]
"""Labelled values; those that are None are left out."""


@dataclass(frozen=True)
class Picture:
    """It is drawn only if it is shown."""

    caption: str
    draw: Callable[[], Figure | Drawing]

    @classmethod
    def of(cls, result: Any, caption: str) -> Picture:
        return cls(caption, partial(figure, result))


@dataclass(frozen=True)
class Section:
    """Laid out in the order of these fields. `tiles` are the few figures that are set large."""

    title: str = ""
    verdict: str | None = None
    tiles: Facts = field(default_factory=dict)
    picture: Picture | None = None
    facts: Facts = field(default_factory=dict)
    tables: Sequence[Table] = ()
    listing: str = ""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    """`sections` are worked out as they are read, so a brief view does not pay for the rest.

    `caution` is for what a reader must not miss although the verdict does not cover it.
    """

    kind: str
    name: str
    headline: str
    sections: Iterator[Section]
    verdict: str | None = None
    caution: str | None = None
