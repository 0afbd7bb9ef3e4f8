"""The conductance map, with suspect parts marked."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.pages.page import Suspect
from hopfield_vlsi.pages.style import label, literal, new_figure

_LABELLED = 12
_MOST_CELLS = 1000
_PERCENTILE = 98  # so that one shorted synapse does not bleach the rest


def conductance_figure(circuit: Circuit, suspects: Sequence[Suspect]) -> Figure:
    """The map of the synapses, beside the spread of their resistances."""
    figure = new_figure(9, 3.7)
    grid, spread = figure.subplots(1, 2, width_ratios=[3, 2])
    draw_conductances(grid, circuit.conductance, suspects)
    ohms = 1 / np.abs(circuit.conductance.data)
    if ohms.size:
        spread.stairs(*np.histogram(ohms, np.geomspace(ohms.min() / 2, 2 * ohms.max(), 41)), fill=True)
        spread.set_xscale("log")
        steps = (1, 2, 5) if ohms.max() < 10 * ohms.min() else (1,)
        spread.xaxis.set_major_locator(LogLocator(subs=steps, numticks=5))
    label(spread.xaxis, "resistance", "Ω")
    label(spread.yaxis, "synapses")
    spread.xaxis.set_minor_formatter(NullFormatter())
    return figure


def side_by_side(
    name: str, found: sparse.csr_array, designed: sparse.csr_array, suspects: Sequence[Suspect]
) -> Figure:
    """The conductances of the netlist `name` beside the design's, in the same colours."""
    figure, limit = new_figure(10, 4.6), _colour_limit(designed)
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    draw_conductances(left, found, suspects, limit)
    draw_conductances(right, designed, limit=limit)
    left.set_title(literal(name))
    right.set_title("the design")
    return figure


def draw_conductances(
    axes: Axes, conductance: sparse.csr_array, suspects: Sequence[Suspect] = (), limit: float | None = None
) -> None:
    """Draw signed siemens up to `limit`. A suspect synapse gets a ring, and any other part its row a box."""
    size, limit = conductance.shape[0], limit or _colour_limit(conductance)
    edges = (-0.5, size - 0.5, size - 0.5, -0.5)
    image = axes.imshow(
        _cells(conductance), cmap="RdBu_r", vmin=-limit, vmax=limit, extent=edges, interpolation="nearest"
    )
    axes.figure.colorbar(image, ax=axes, format=EngFormatter("S"), shrink=0.9)
    label(axes.xaxis, "from neuron")
    label(axes.yaxis, "into neuron")
    placed = [(name, j, i) for name, i, j in suspects if i is not None]
    x, y = np.reshape([(j, i) for _, j, i in placed if j is not None], (-1, 2)).T
    for colour, width in ("white", 4), ("black", 1.6):
        axes.scatter(x, y, s=130, facecolors="none", edgecolors=colour, linewidths=width, clip_on=False)
    for i in {i for _, j, i in placed if j is None}:
        axes.add_patch(Rectangle((-0.5, i - 0.5), size, 1, fill=False, linewidth=1.6, clip_on=False))
    for name, j, i in placed if len(placed) <= _LABELLED else ():
        leftward = j is None or j > size / 2
        axes.annotate(
            literal(name[:30]),
            (size - 0.5 if j is None else j, i),
            (-9 if leftward else 9, 0),
            textcoords="offset points",
            ha="right" if leftward else "left",
            va="center",
            fontsize=8,
            bbox={"facecolor": "white", "alpha": 0.9, "linewidth": 0, "pad": 1.5},
        )


def _colour_limit(conductance: sparse.csr_array) -> float:
    """The siemens at which the colours saturate."""
    return float(np.percentile(np.abs(conductance.data), _PERCENTILE)) if conductance.nnz else 1e-6


def _cells(conductance: sparse.csr_array) -> Array:
    """A map with more neurons than pixels shows one synapse of each block."""
    entries, stride = conductance.tocoo(), -(-conductance.shape[0] // _MOST_CELLS)
    cells = np.zeros((-(-conductance.shape[0] // stride),) * 2)
    cells[entries.row // stride, entries.col // stride] = entries.data
    return cells
