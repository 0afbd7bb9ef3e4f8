"""Results as JSON, waveforms as CSV or NPZ, and parts lists."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hopfield_vlsi import __version__
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import replacing
from hopfield_vlsi.spice import process
from hopfield_vlsi.spice.parts import Part, rounded

FORMAT_VERSION = 1
WAVEFORM_SUFFIXES = (".csv", ".npz")
_KINDS = {"R": "resistor", "C": "capacitor", "I": "current source", "V": "voltage source", "X": "amplifier"}
_UNITS = {"R": "Ohm", "C": "F", "I": "A", "V": "V"}


def stamp(seed: int | None) -> dict[str, Any]:
    """What every result carries, so that it can be repeated."""
    versions = {"hopfield_vlsi": __version__, "ngspice": process.version()}
    return {"format_version": FORMAT_VERSION, "seed": seed, "versions": versions}


def to_json(summary: dict[str, Any], seed: int | None) -> str:
    """Return strict JSON: arrays become lists, and numbers that are not finite become null."""
    loose = json.dumps(stamp(seed) | summary, default=lambda value: np.asarray(value).tolist())
    if "NaN" not in loose and "Infinity" not in loose:
        return loose
    return json.dumps(json.loads(loose, parse_constant=lambda _: None))


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@") else cell

    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(inert, row) for part in ([header], rows) for row in part)


def save_waveforms(
    path: str | Path, waves: Trajectory, reference: Trajectory | None = None, seed: int | None = None
) -> None:
    """Write t, u and v as .csv or .npz; a `reference` on the same times is added as ode_u and ode_v.

    Examples
    --------
    >>> hv.save_waveforms("waves.csv", hv.simulate(hv.load("circuits/two_neurons.toml")))
    >>> hv.read_table("waves.csv").values.shape[1]
    5
    """
    arrays = {"u": waves.u, "v": waves.v} | (
        {"ode_u": reference.u, "ode_v": reference.v} if reference else {}
    )
    suffix = Path(path).suffix.lower()
    if suffix not in WAVEFORM_SUFFIXES:
        raise InputError(
            f"cannot tell the format of {path}; end its name in {' or '.join(WAVEFORM_SUFFIXES)}"
        )
    if suffix == ".csv":
        header = ["t", *(f"{name}{i}" for name in arrays for i in range(waves.u.shape[1]))]
        write_csv(path, header, (row.tolist() for row in np.column_stack([waves.t, *arrays.values()])))
        return
    contents: dict[str, Any] = {
        "t": waves.t,
        "format_version": FORMAT_VERSION,
        "stamp": to_json({}, seed),
        **arrays,
    }
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **contents)


def save_parts(path: str | Path, parts: Iterable[Part]) -> None:
    """Write a parts list, such as that of `Netlist.parts`.

    Examples
    --------
    >>> hv.save_parts("parts.csv", hv.netlist(hv.load("circuits/two_neurons.toml")).parts())
    """

    def row(part: Part) -> list[Any]:
        if ohms := part.cell_ohms:
            return [part.name, part.value, " ".join(part.nodes), rounded(ohms), "Ohm", ""]
        value = "PWL" if str(part.value).startswith("PWL") else part.value
        value = value if isinstance(value, str) else rounded(value)
        settings = " ".join(f"{name}={rounded(number)!r}" for name, number in part.parameters)
        return [
            part.name,
            _KINDS[part.name[0]],
            " ".join(part.nodes),
            value,
            _UNITS.get(part.name[0]),
            settings,
        ]

    write_csv(path, ["name", "kind", "nodes", "value", "unit", "parameters"], map(row, parts))
