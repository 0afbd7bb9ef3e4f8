"""Writing a design file that `load` reads back exactly."""

from dataclasses import asdict, fields
from functools import partial
from hashlib import sha256
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import AmplifierSpec, Circuit, Wires
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.weights import Weights, as_sparse
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.files.design import CIRCUIT_VECTORS, FORMAT_VERSION, NETWORK_VECTORS
from hopfield_vlsi.files.neuron import neuron_entries
from hopfield_vlsi.files.output import replacing, write_text
lazy from hopfield_vlsi.files.problem_entries import Store, problem_entries

MAX_INLINE_VALUES = 32 * 32


def save(design: Designed, path: str | Path) -> Path:
    """Write a design as TOML, with each large table in a file beside it.

    A problem of the user's own class is saved as its network and transient. A `Chip` whose parts were
    changed by hand or sampled is refused.

    Returns
    -------
    Path
        The design file.

    Examples
    --------
    >>> hv.load(hv.save(hv.Network([[0, 1], [1, 0]], gain=4), "latch.toml")).subject.gain
    array([4., 4.])
    """
    design, store = Design.of(design), partial(_stored, design=Path(path))
    if design.parts:
        raise UnsupportedError(
            "this chip's parts were changed by hand or sampled, and a design file holds no parts; "
            "write the chip as a netlist, or save its design with save(chip.design, path)"
        )
    transient, hardware = _transient(design.transient), _hardware(design.hardware)
    document: dict[str, Any] = {"format_version": FORMAT_VERSION, "name": design.name}
    if design.problem and (entries := problem_entries(design.problem, store)):
        document["problem"] = entries
        transient = _changes(transient, _transient(design.problem.transient))
        hardware["topology"] = design.hardware.topology
    else:
        document |= _model(design, store)
    if design.neuron:
        document["neuron"] = neuron_entries(design.neuron)
    return write_text(path, tomli_w.dumps(document | {"transient": transient, "hardware": hardware}))


def _model(design: Design, store: Store) -> dict[str, Any]:
    model = design.model
    if isinstance(model, Circuit):
        _check_parts(model, design.hardware)
        kind, keys = "circuit", CIRCUIT_VECTORS
        entries = {"conductance": store(model.conductance), "swing": model.swing}
    else:
        kind, keys = "network", NETWORK_VECTORS
        entries = {"weights": store(model.weights)}
    return {kind: entries | {key: _vector(getattr(model, key)) for key in keys} | _activation(model)}


def _changes(run: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Return how a run departs from its problem's own, so that the rest follows an edit of the problem."""
    changes = {key: run.get(key, "none") for key in own | run if run.get(key) != own.get(key)}
    return changes | ({"jitter": run["jitter"]} if "initial" in changes else {})


def _check_parts(circuit: Circuit, hardware: Hardware) -> None:
    if (circuit.amplifier, circuit.wires, circuit.topology) != (AmplifierSpec(), Wires(), hardware.topology):
        raise UnsupportedError(
            "a design file keeps amplifiers, wires and topology under [hardware]; "
            "set them in the design's Hardware, or write this circuit as a netlist"
        )


def _stored(table: Weights, design: Path) -> Any:
    """Return the rows, or the name of a new file. The name holds a hash, so no other table is replaced."""
    matrix: Any = table if isinstance(table, np.ndarray) else as_sparse(table)
    if prod(matrix.shape) <= MAX_INLINE_VALUES:
        return (matrix.toarray() if sparse.issparse(matrix) else matrix).tolist()
    is_dense = isinstance(matrix, np.ndarray)
    parts = [matrix] if is_dense else [matrix.data, matrix.indices, matrix.indptr]
    digest = sha256(b"".join(part.tobytes() for part in (np.array(matrix.shape), *parts)))
    name = f"{design.stem}-{digest.hexdigest()[:12]}{'.npy' if matrix.ndim > 2 else '.npz'}"
    with replacing(design.with_name(name)) as scratch:
        if matrix.ndim > 2:
            np.save(scratch, matrix)
        elif is_dense:
            np.savez(scratch, matrix)
        else:
            sparse.save_npz(scratch, matrix, compressed=False)
    return name


def _vector(values: Array) -> Any:
    values = values.reshape(-1)
    return values[0].item() if np.all(values == values[0]) else values.tolist()


def _activation(model: Network | Circuit) -> dict[str, Any]:
    first, *others = populations = model.activation.populations
    if others or not first.scheduled:
        return {"populations": [asdict(each) | {"size": int(each.size)} for each in populations]}
    return {"activation": first.activation}


def _transient(transient: Transient) -> dict[str, Any]:
    entries = {key: value for key, value in vars(transient).items() if value is not None}
    for key, value in entries.items():
        if isinstance(value, Schedule):
            entries[key] = {"times": value.times.tolist(), "values": value.values.tolist()}
    return entries | {"initial": _vector(transient.initial)}


def _hardware(hardware: Hardware) -> dict[str, Any]:
    changed = (key.name for key in fields(hardware) if getattr(hardware, key.name) != key.default)
    return {name: np.asarray(getattr(hardware, name)).item() for name in changed}
