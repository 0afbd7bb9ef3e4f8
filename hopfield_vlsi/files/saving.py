"""Writing a design file that `load` reads back exactly."""

from dataclasses import asdict, fields
from hashlib import sha256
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

MAX_INLINE_NEURONS = 32


def save(design: Designed, path: str | Path) -> Path:
    """Write a design as TOML, with a large matrix in a file beside it. A problem is saved as its network.

    Returns
    -------
    Path
        The design file.

    Examples
    --------
    >>> hv.load(hv.save(hv.Network([[0, 1], [1, 0]], gain=4), "latch.toml")).subject.gain
    array([4., 4.])
    """
    design = Design.of(design)
    model, hardware = design.model, _hardware(design.hardware)
    if isinstance(model, Circuit):
        _check_parts(model, design.hardware)
        kind, keys = "circuit", CIRCUIT_VECTORS
        entries = {"conductance": _matrix(model.conductance, Path(path)), "swing": model.swing}
    else:
        kind, keys = "network", NETWORK_VECTORS
        entries = {"weights": _matrix(model.weights, Path(path))}
    entries |= {key: _vector(getattr(model, key)) for key in keys} | _activation(model)
    document = {"format_version": FORMAT_VERSION, "name": design.name, kind: entries}
    if design.neuron:
        document["neuron"] = neuron_entries(design.neuron)
    return write_text(
        path, tomli_w.dumps(document | {"transient": _transient(design.transient), "hardware": hardware})
    )


def _check_parts(circuit: Circuit, hardware: Hardware) -> None:
    if (circuit.amplifier, circuit.wires, circuit.topology) != (AmplifierSpec(), Wires(), hardware.topology):
        raise UnsupportedError(
            "a design file keeps amplifiers, wires and topology under [hardware]; "
            "set them in the design's Hardware, or write this circuit as a netlist"
        )


def _matrix(weights: Weights, design: Path) -> Any:
    """Return the rows, or the name of a new file. The name holds a hash, so no other matrix is replaced."""
    matrix = as_sparse(weights)
    if matrix.shape[0] <= MAX_INLINE_NEURONS:
        return matrix.toarray().tolist()
    digest = sha256(b"".join(part.tobytes() for part in (matrix.data, matrix.indices, matrix.indptr)))
    name = f"{design.stem}-{digest.hexdigest()[:12]}.npz"
    with replacing(design.with_name(name)) as scratch:
        if isinstance(weights, np.ndarray):
            np.savez(scratch, weights)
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
