"""What every result gives: a page for people, and a summary for programs."""

from abc import ABC, abstractmethod
from textwrap import shorten
from typing import Any

from hopfield_vlsi.pages.page import Page
lazy from hopfield_vlsi.pages.html import notebook_view

_LONGEST_LINE = 240


class Result(ABC):
    """The base of all results. From `page` come its repr, its notebook view, its figure and its report.

    Examples
    --------
    >>> class Margin(hv.Result):
    ...     def page(self):
    ...         sections = [hv.Section(facts={"margin": "80 mV"})]
    ...         return hv.Page("Noise margin", "latch", "80 mV to spare", sections, verdict="pass")
    ...     def summary(self):
    ...         return {"margin": 0.08}
    >>> Margin()
    <Margin 'latch': PASS; 80 mV to spare>
    """

    @abstractmethod
    def page(self) -> Page:
        """Return what the result says to a reader."""

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """Return its values for JSON, in SI units."""

    def __init_subclass__(cls) -> None:
        # A dataclass writes its own repr, with every array in it, unless the class itself has one.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        page = self.page()
        said = "; ".join(filter(None, [page.verdict and page.verdict.upper(), page.headline, page.caution]))
        name = f" {page.name!r}" if page.name else ""
        return f"<{type(self).__name__}{name}: {shorten(said, _LONGEST_LINE)}>"

    def _repr_html_(self) -> str:
        return notebook_view(self.page())
