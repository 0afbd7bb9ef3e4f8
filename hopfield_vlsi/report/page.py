"""Any result as one self-contained HTML page, or as its opening in a notebook."""

import warnings
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.report.content import Picture, Section
from hopfield_vlsi.report.kinds import page_of
from hopfield_vlsi.report.pages.provenance import software_facts
from hopfield_vlsi.report.style import VERDICT_COLOURS, printable

MOST_ROWS = 120
_LARGEST_SVG = 200_000  # bytes; a busier figure is smaller, and quicker to show, as pixels
_PIXELS_PER_INCH = 170


def write_report(result: Any, path: str | Path, command: str | None = None) -> Path:
    """Write a result's page. It has no script and needs no other file. `command` is what made the result."""
    page = page_of(result)
    software = Section("Made with", facts={"command": command, **software_facts()})
    template = _templates().get_template("page.html")
    return write_text(path, template.render(page=page, sections=[*page.sections, software]))


def notebook_view(result: Any) -> str:
    """Return the page as far as its first picture."""
    page = page_of(result)
    return _templates().get_template("report.html").render(page=page, sections=_opening(page.sections))


def _opening(sections: Iterable[Section]) -> Iterator[Section]:
    for section in sections:
        yield section
        if section.picture:
            return


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("hopfield_vlsi.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"text": _text, "data_uri": _data_uri}
    templates.globals |= {"colours": VERDICT_COLOURS, "most_rows": MOST_ROWS}
    return templates


def _text(value: object) -> str:
    return printable(f"{value:.6g}" if isinstance(value, float) else str(value))


def _data_uri(picture: Picture) -> str:
    """As an image, a drawing can neither run a script nor clash with another's styles."""
    drawn = picture.draw()
    kind, data = _encoded(drawn) if isinstance(drawn, Figure) else ("svg+xml", drawn.get_imagedata("svg"))
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def _encoded(figure: Figure) -> tuple[str, bytes]:
    if figure.get_suptitle():
        figure.suptitle("").set_in_layout(False)  # the page has its own headings
    lines, pixels = BytesIO(), BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "report"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts than matplotlib
        figure.savefig(lines, format="svg", dpi=_PIXELS_PER_INCH, metadata={"Date": None})
    if lines.tell() <= _LARGEST_SVG:
        return "svg+xml", lines.getvalue()
    figure.savefig(pixels, format="png", dpi=_PIXELS_PER_INCH)
    return "png", pixels.getvalue()
