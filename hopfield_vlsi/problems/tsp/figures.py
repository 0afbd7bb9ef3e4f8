"""A tour beside the neuron grid that spells it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.pages.style import label, literal, new_figure

_MOST_LABELS = 30
_LONGEST_NAME = 16


class TourPlot:
    """The cities and their neurons. `with_spread` leaves axes below them for the lengths of many trials."""

    def __init__(
        self,
        distances: Array,
        coordinates: Array | None,
        names: Sequence[str] | None,
        with_spread: bool = False,
    ) -> None:
        self.places = (
            _scaled(distances) if coordinates is None else np.pad(coordinates, ((0, 0), (0, 1)))[:, :2]
        )
        self.figure: Figure = new_figure(10, 4.8 + 2 * with_spread)
        layout = [["chart", "grid"]] * 3 + [["spread", "spread"]] * with_spread
        self.axes = self.figure.subplot_mosaic(layout)  # type: ignore[arg-type]
        chart, grid = self.axes["chart"], self.axes["grid"]
        (self._route,) = chart.plot([], [], color="C0")
        chart.plot(*self.places.T, "o", markersize=4, color="black")
        chart.set_aspect("equal", adjustable="datalim")
        chart.margins(0.08)
        chart.set_xlabel("cities, placed to fit their distances" if coordinates is None else "cities")
        self._image = grid.imshow(np.zeros_like(distances), cmap="Blues", vmin=0, vmax=1)
        grid.set_title("neurons")
        label(grid.xaxis, "step")
        label(grid.yaxis, "city")
        self.figure.colorbar(self._image, label="output", shrink=0.8)
        if len(distances) <= _MOST_LABELS:
            texts = [literal(str(name)[:_LONGEST_NAME]) for name in names or range(len(distances))]
            grid.set_yticks(range(len(texts)), texts, fontsize=8)
            for text, place in zip(texts, self.places, strict=True):
                chart.annotate(text, place, xytext=(4, 4), textcoords="offset points", fontsize=8)

    def show(self, outputs: Array, stops: Array, title: str) -> None:
        """Show the `outputs`, shape (city, step), and the round trip through the `stops`, shape (n, 2)."""
        self._image.set_data(outputs)
        self._route.set_data(*np.vstack([stops, stops[:1]]).T)
        self.axes["chart"].set_title(title, wrap=True)


def _scaled(distances: Array) -> Array:
    """Return places, shape (n, 2), that fit the distances, by classical scaling."""
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ ((distances + distances.T) / 2) ** 2 @ centring / 2)
    return vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
