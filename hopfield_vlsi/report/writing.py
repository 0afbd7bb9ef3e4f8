"""Any result's figure and report."""

from pathlib import Path
from textwrap import shorten

lazy from matplotlib.figure import Figure

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import replacing, write_text
from hopfield_vlsi.pages.page import Page
from hopfield_vlsi.pages.result import Result
lazy from hopfield_vlsi.pages.html import document
lazy from hopfield_vlsi.pages.style import VERDICT_COLOURS, literal
lazy from hopfield_vlsi.report.provenance import provenance_sections

_LONGEST_TITLE = 100


def figure(result: Result | Page) -> Figure:
    """Draw a result's main picture, which is the first on its page.

    Returns
    -------
    matplotlib.figure.Figure
        It needs no display, and pyplot does not know of it.

    Examples
    --------
    >>> waves = hv.simulate(hv.load("circuits/two_neurons.toml"), "ode")
    >>> [axes.get_ylabel() for axes in hv.figure(waves).axes]
    ['state u', 'output v']
    """
    page = _page(result, "picture")
    picture = next((section.picture for section in page.sections if section.picture), None)
    drawn = picture and picture.draw()
    if picture is None or not isinstance(drawn, Figure):
        raise InputError(f"there is no picture of this result ({page.kind}); write its report instead")
    if title := shorten(picture.title or page.title, _LONGEST_TITLE, placeholder=" ..."):
        drawn.suptitle(literal(title), color=VERDICT_COLOURS.get(page.verdict or "", "black"))
    return drawn


def save_figure(result: Result | Page, path: str | Path) -> None:
    """Write a result's `figure`, in the format that the file's suffix names: .png, .svg or .pdf.

    Examples
    --------
    >>> hv.save_figure(hv.signoff(hv.load("circuits/two_neurons.toml")), "power.svg")
    """
    drawn = figure(result)
    with replacing(path) as scratch:
        drawn.savefig(scratch, format=scratch.suffix[1:] or "png")


def write_report(result: Result | Page, path: str | Path, command: str | None = None) -> Path:
    """Write a result's page as HTML that has no script and needs no other file.

    Returns
    -------
    Path
        The file. It ends with what is needed to repeat the run, among it any `command` given.

    Examples
    --------
    >>> hv.write_report(hv.signoff(hv.load("circuits/two_neurons.toml")), "review.html").name
    'review.html'
    """
    page = _page(result, "report")
    return write_text(path, document(page, provenance_sections(page, command)))


def _page(result: Result | Page, wanted: str) -> Page:
    if not isinstance(result, Result | Page):
        raise InputError(
            f"there is no {wanted} of a {type(result).__name__}; give a result, such as verify's"
        )
    return result if isinstance(result, Page) else result.page()
