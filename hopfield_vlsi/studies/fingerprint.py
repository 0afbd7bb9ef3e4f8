"""A digest of what an object holds, equal in every process, so that saved work is known to belong to it."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.neuron import Neuron
lazy from hopfield_vlsi.devices.cell import cell_of


def fingerprint(*values: object) -> str:
    """Arrays count by their values and files by their contents. A design's name does not count."""
    digest = sha256()
    for piece in _pieces(values):
        digest.update(len(piece).to_bytes(8) + piece)
    return digest.hexdigest()[:32]


def _pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield value.tobytes()
    elif isinstance(value, Path):
        yield value.read_bytes() if value.is_file() else bytes(value)
    elif isinstance(value, np.generic | float | int | str | bytes | range | None):
        yield repr(value.item() if isinstance(value, np.generic) else value).encode()
    else:
        parts = _parts(value)
        yield f"{type(value).__name__}{len(parts)}".encode()
        for part in parts:
            yield from _pieces(part)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    if sparse.issparse(value):
        matrix = value.tocsr().sorted_indices()
        return [matrix.shape, matrix.data, matrix.indices, matrix.indptr]
    if isinstance(value, Neuron):
        cell = cell_of(value)  # holds what its files include, too
        return [
            *(getattr(value, key.name) for key in fields(value)),
            cell.definitions.text,
            cell.library.text,
        ]
    if is_dataclass(value):
        names = [key.name for key in fields(value) if key.repr]
    else:
        names = [
            n for n in sorted(vars(value)) if not isinstance(getattr(type(value), n, None), cached_property)
        ]
    return [getattr(value, name) for name in names if name != "name" or not isinstance(value, Design)]
