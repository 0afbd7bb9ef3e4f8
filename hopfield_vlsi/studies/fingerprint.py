"""A digest of what a design means, equal in every process, so that saved work is known to belong to it.

Checkpoints outlive the code that wrote them. So values count by name and not by place, a value that is left
at its default does not count, and nor does the class that holds it or how that is declared.
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.core.problem import Problem
from hopfield_vlsi.core.synapse import Synapse
lazy from hopfield_vlsi.devices.cell import cell_of

_POSED = {
    "ADC": "input",
    "Constrained": "a_eq b_eq",
    "LinearProgram": "c sense a_ub b_ub a_eq b_eq bounds",
    "Memory": "patterns cues clean_cues noise seed",
    "Retuned": "original",
    "SpinProblem": "couplings field offset sense least_cost",
    "TSP": "distances least_cost",
}
"""What each kind of problem's cases and test depend on, beside its network."""
_ROUNDED_BITS = 12  # of a double's last, in which processors differ


def fingerprint(*values: object) -> str:
    """Arrays count by their values and files by their contents. A design's name does not count."""
    return digest(_pieces(values))


def digest(pieces: Iterable[bytes]) -> str:
    total = sha256()
    for piece in pieces:
        total.update(len(piece).to_bytes(8) + piece)
    return total.hexdigest()[:32]


def attributes(value: object) -> list[str]:
    """Name what an object holds, without what it has cached."""
    if is_dataclass(value):
        return [key.name for key in fields(value)]
    return [n for n in sorted(vars(value)) if not isinstance(getattr(type(value), n, None), cached_property)]


def _pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        patterns = np.add(value, 0.0, dtype=float).reshape(-1).view(np.uint64)
        yield str(value.shape).encode()
        yield ((patterns + (1 << _ROUNDED_BITS - 1)) >> _ROUNDED_BITS).tobytes()
    elif isinstance(value, np.ndarray | np.generic):
        yield from _pieces(value.tolist())
    elif isinstance(value, Path):
        yield value.read_bytes() if value.is_file() else bytes(value)
    elif isinstance(value, float | int | str | bytes | range | None):
        yield (f"{value + 0.0:.12g}" if isinstance(value, float) else repr(value)).encode()
    else:
        parts = _parts(value)
        yield f"[{len(parts)}".encode()
        for part in parts:
            yield from _pieces(part)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if sparse.issparse(value):
        matrix = value.tocsr().sorted_indices()
        return [matrix.shape, matrix.data, matrix.indices, matrix.indptr]
    named = value if isinstance(value, dict) else _named(value)
    return sorted(((name, part) for name, part in named.items() if part is not None), key=lambda p: str(p[0]))


def _named(value: Any) -> dict[str, Any]:
    if isinstance(value, Problem):
        kinds = [kind.__name__ for kind in type(value).__mro__ if kind.__name__ in _POSED]
        names = [name for kind in kinds for name in _POSED[kind].split()] or attributes(value)
        return {name: getattr(value, name) for name in (*names, "network")}
    named = {name: getattr(value, name) for name in attributes(value) if not is_default(value, name)}
    if isinstance(value, Design):
        del named["name"]
    if isinstance(value, Neuron):
        named["lines"] = cell_of(value).library.lines  # holds what its files include, too
    return named


def is_default(holder: Any, name: str) -> bool:
    default = (
        next((key.default for key in fields(holder) if key.name == name), ()) if is_dataclass(holder) else ()
    )
    value = getattr(holder, name)
    plain = value is None or type(value) is Synapse
    return plain or (isinstance(value, float | int | str | tuple) and value == default)
