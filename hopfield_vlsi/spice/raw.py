"""Reading ngspice's binary raw files, and refusing any that is not whole."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import SimulatorError


@dataclass(frozen=True, eq=False)
class Plot:
    """One analysis: `data` has a row per point and a column per vector, the swept quantity first.

    Vectors go by lower-case name: ``u0`` for a node's volts, ``i(vdd)`` for a branch's amperes.
    """

    title: str
    columns: dict[str, int]
    data: Array

    @property
    def sweep(self) -> Array:
        return self.data[:, 0].real

    def has(self, names: Iterable[str]) -> bool:
        return all(name.lower() in self.columns for name in names)

    def available(self, names: Sequence[str]) -> Array:
        """Like `vectors`, with NaN for each one that is not there."""
        columns = np.array([self.columns.get(name.lower(), -1) for name in names], int)
        return np.where(columns < 0, np.nan, self.data[:, columns])

    def vectors(self, names: Iterable[str]) -> Array:
        """Return the named vectors side by side, shape (points, names)."""
        try:
            return self.data[:, [self.columns[name.lower()] for name in names]]
        except KeyError as missing:
            raise SimulatorError(f"ngspice's output has no vector {missing}") from None


def read_plot(path: Path) -> Plot:
    """Read a file that holds exactly one plot, of exactly its declared size, with every value finite."""
    content = path.read_bytes() if path.is_file() else b""
    marker = re.search(rb"^Binary:\r?\n", content, re.MULTILINE)
    if marker is None:
        raise SimulatorError("ngspice wrote no results")
    settings, _, listing = content[: marker.start()].decode("latin-1").partition("\nVariables:")
    header = {key: value.strip() for key, _, value in (line.partition(":") for line in settings.splitlines())}
    names = [name.lower() for name in re.findall(r"^\s+\d+\s+(\S+)", listing, re.MULTILINE)]
    kind = np.dtype(complex if "complex" in header.get("Flags", "") else float)
    points = int(header["No. Points"]) if header.get("No. Points", "").isdecimal() else 0
    if not points * len(names) or len(content) - marker.end() != points * len(names) * kind.itemsize:
        raise SimulatorError(
            "ngspice's results are cut short or hold more than one analysis; is the disk full?"
        )
    data = np.frombuffer(content, kind, offset=marker.end()).reshape(points, len(names))
    if not np.isfinite(data).all():
        raise SimulatorError("ngspice's results hold values that are not finite")
    columns = {re.sub(r"^v\((.*)\)$", r"\1", name): column for column, name in enumerate(names)}
    return Plot(header.get("Plotname", ""), columns, data)
