"""The look that all figures share."""

from matplotlib.figure import Figure

VERDICT_COLOURS = {"pass": "#1a7f37", "fail": "#c62828", "inconclusive": "#a35f00", "error": "#c62828"}


def new_figure(width: float = 8.0, height: float = 5.0) -> Figure:
    """Return a figure that needs no display and no global state; sizes in inches."""
    return Figure(figsize=(width, height), layout="constrained", dpi=110)


def literal(text: str) -> str:
    """Keep matplotlib from reading a user's text as mathematics."""
    return printable(text).replace("$", r"\$")


def printable(text: str) -> str:
    """Blank out what SVG cannot hold, and the marks that would reorder the text around them."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)
