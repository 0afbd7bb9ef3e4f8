"""A page as one self-contained HTML document, or as its opening in a notebook."""

import warnings
from base64 import b64encode
from collections.abc import Iterable
from io import BytesIO
from itertools import chain

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from hopfield_vlsi.pages.page import Page, Picture, Section, printable
from hopfield_vlsi.pages.style import VERDICT_COLOURS

MOST_ROWS = 120
_LARGEST_SVG = 200_000  # bytes; a busier figure is smaller, and quicker to show, as pixels
_PIXELS_PER_INCH = 170


def document(page: Page, closing: Iterable[Section]) -> str:
    """Return the whole page, followed by the `closing` sections."""
    sections = chain(page.sections, page.appendix, closing)
    return _TEMPLATES.get_template("page.html").render(page=page, sections=sections)


def notebook_view(page: Page) -> str:
    """Return the page as far as its first picture."""
    opening = []
    for section in chain(page.sections, page.appendix):
        opening.append(section)
        if section.picture:
            break
    return _TEMPLATES.get_template("report.html").render(page=page, sections=opening)


def _data_uri(picture: Picture) -> str:
    """As an image, a drawing can neither run a script nor clash with another's styles."""
    drawn = picture.draw()
    kind, data = _encoded(drawn) if isinstance(drawn, Figure) else ("svg+xml", drawn.get_imagedata("svg"))
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def _encoded(figure: Figure) -> tuple[str, bytes]:
    lines, pixels = BytesIO(), BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "report"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts than matplotlib
        figure.savefig(lines, format="svg", dpi=_PIXELS_PER_INCH, metadata={"Date": None})
    if lines.tell() <= _LARGEST_SVG:
        return "svg+xml", lines.getvalue()
    figure.savefig(pixels, format="png", dpi=_PIXELS_PER_INCH)
    return "png", pixels.getvalue()


_TEMPLATES = Environment(
    loader=PackageLoader("hopfield_vlsi.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"text": printable, "data_uri": _data_uri}
_TEMPLATES.globals |= {"colours": VERDICT_COLOURS, "most_rows": MOST_ROWS}
