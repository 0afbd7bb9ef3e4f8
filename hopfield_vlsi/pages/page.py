"""What a result says, apart from how it is laid out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import tee
from typing import Any, NamedTuple

lazy from matplotlib.figure import Figure
lazy from schemdraw import Drawing

type Facts = Mapping[str, object]
"""Labelled values. Those that are None are left out."""
type Suspect = tuple[str, int | None, int | None]
"""A part to mark in a picture: its name, its neuron and, for a synapse, the neuron that it comes from."""
type Draw = Callable[[], Figure | Drawing]


class Table(NamedTuple):
    """Rows of cells under a `header`. Floats are shown to six digits, and anything else as its text.

    Examples
    --------
    >>> corners = hv.Table(["corner", "margin, V"], [["hot", 0.071], ["cold", 0.083]], "Corners")
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""


class Picture(NamedTuple):
    """A function that draws a matplotlib figure, called only if the picture is shown.

    As a result's `figure` it gets the `title`, or else the page's. The terminal shows any `text_art` instead.

    Examples
    --------
    >>> waves = hv.simulate(hv.load("circuits/two_neurons.toml"), "ode")
    >>> picture = hv.Picture("The first run.", lambda: hv.figure(waves))
    """

    caption: str
    draw: Draw
    title: str | None = None
    text_art: Table | None = None


@dataclass(frozen=True)
class Section:
    """One part of a page, laid out in the order of these fields.

    `facts` map labels to values, and those that are None are left out. `tiles` are the few that HTML sets
    large, in place of any equal facts. A `listing` keeps its line breaks.

    Examples
    --------
    >>> power = hv.Section("Power", facts={"static": "3.4 mW", "peak": "3.5 mW"}, notes=["at 27 C"])
    """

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
    """Everything that a result has to say.

    Attributes
    ----------
    kind, name, headline : str
        What was done, to what, and how it came out, in a sentence.
    sections, appendix : iterables of Section
        The terminal shows the `sections`, and HTML both. A generator runs only as far as it is read.
    verdict : {"pass", "fail", "inconclusive"}, optional
    caution : str, optional
        What a reader must not miss although the verdict does not cover it.
    title : str
        The terminal's first line; by default the name and the verdict.
    design : Design, optional
        What was run. A report lists its settings, after the seed and whatever else is in `run`.

    Examples
    --------
    >>> page = hv.signoff(hv.load("circuits/two_neurons.toml")).page()
    >>> page.name, page.headline
    ('two_neurons', 'bits 11')
    """

    kind: str
    name: str
    headline: str
    sections: Iterable[Section] = ()
    appendix: Iterable[Section] = ()
    verdict: str | None = None
    caution: str | None = None
    title: str = ""
    design: Any = None
    run: Facts = field(default_factory=dict)

    def __post_init__(self) -> None:
        title = self.title or ": ".join(filter(None, [self.name, self.verdict and self.verdict.upper()]))
        vars(self).update(title=title, sections=_Cached(self.sections), appendix=_Cached(self.appendix))


class _Cached:
    """Lets a generator be read again."""

    def __init__(self, sections: Iterable[Section]) -> None:
        (self._start,) = tee(sections, 1)

    def __iter__(self) -> Iterator[Section]:
        return tee(self._start, 1)[0]


def printable(value: object) -> str:
    """Return a value as text, without what a terminal would obey, SVG cannot hold or would reorder a line."""
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() or c == "\n" else " " for c in text)
