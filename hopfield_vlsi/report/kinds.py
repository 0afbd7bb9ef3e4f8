"""Which function describes each kind of result, and which one draws it.

They are listed by name, so that showing one kind of result does not load every other.
"""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from textwrap import shorten
from typing import Any

from hopfield_vlsi.errors import InputError
lazy from hopfield_vlsi.report.content import Page

_LONGEST_LINE = 240
_PAGES = {
    "Verification": "pages.verification:verification_page",
    "Suite": "pages.verification:suite_page",
    "SignOff": "pages.verification:signoff_page",
    "Audit": "pages.audit:audit_page",
    "Extraction": "pages.audit:extraction_page",
    "Yield": "pages.studies:yield_page",
    "Sweep": "pages.studies:sweep_page",
    "Budget": "pages.studies:budget_page",
    "Solution": "pages.answers:solution_page",
    "Comparison": "pages.answers:comparison_page",
    "Recalls": "pages.answers:recalls_page",
    "RecallRates": "pages.answers:recall_rates_page",
    "TransferCurve": "pages.answers:transfer_page",
    "NeuronModel": "pages.parts:neuron_page",
    "Netlist": "pages.parts:netlist_page",
    "Trajectory": "pages.parts:trajectory_page",
}


def function_for(subject: Any, names: Mapping[str, str]) -> Callable[[Any], Any] | None:
    """Return the function in this package that `names` lists for the subject's class or its nearest base."""
    listed = (names[kind.__name__] for kind in type(subject).__mro__ if kind.__name__ in names)
    return next((resolve_name(f"{__package__}.{name}") for name in listed), None)


def page_of(result: Any) -> Page:
    describe = function_for(result, _PAGES)
    if describe is None:
        raise InputError(f"there is no report of a {type(result).__name__}; give a result, such as verify's")
    return describe(result)


def one_line(result: Any) -> str:
    page = page_of(result)
    said = [page.verdict and page.verdict.upper(), page.headline, page.caution]
    name = f" {page.name!r}" if page.name else ""
    return f"<{type(result).__name__}{name}: {shorten('; '.join(filter(None, said)), _LONGEST_LINE)}>"
