"""What it takes to repeat a run: its seeds, the design's settings and the software."""

import platform
from collections.abc import Iterator
from dataclasses import fields
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np
import tomli_w
from quantiphy import Quantity

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.units import si, span
from hopfield_vlsi.core.weights import synapse_count
from hopfield_vlsi.files.neuron import neuron_entries
from hopfield_vlsi.files.results import stamp
from hopfield_vlsi.pages.page import Facts, Page, Section
from hopfield_vlsi.studies.fingerprint import fingerprint

_UNPREFIXED = ("", "C", "/K")
_LISTED_STATES = 16


def provenance_sections(page: Page, command: str | None) -> Iterator[Section]:
    if design := page.design:
        facts = {
            **page.run,
            "design fingerprint": fingerprint(design),
            "problem": design.problem and _problem(design.problem),
            **_model_facts(design.model),
            **_transient_facts(design.transient),
        }
        neuron = {"neuron": neuron_entries(design.neuron)} if design.neuron else {}
        settings = tomli_w.dumps({"hardware": _settings(design.hardware), **neuron})
        yield Section("To repeat this run", facts=facts, listing=settings)
    made = stamp(None)
    versions = made["versions"] | {name: version(name) for name in ("NumPy", "SciPy", "Numba")}
    software = {
        "command": command,
        "versions": ", ".join(f"{name} {number or 'not found'}" for name, number in versions.items()),
        "platform": f"Python {platform.python_version()} on {platform.system()} {platform.machine()}",
        "written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC, format version {made['format_version']}",
    }
    yield Section("Made with", facts=software)


def _problem(problem: object) -> str:
    """Its kind, with the settings that are single values."""
    kind = type(problem)
    settings = (
        f"{name} = {value}"
        for name, value in vars(problem).items()
        # A name that the class has too is a value cached since, not a setting.
        if isinstance(value, str | int | float) and not name.startswith("_") and not hasattr(kind, name)
    )
    return ", ".join([kind.__name__, *settings])


def _model_facts(model: Network | Circuit) -> Facts:
    neurons = ", ".join(f"{each.size:,} {each.activation}" for each in model.activation.populations)
    if isinstance(model, Network):
        values = f"gain {span(model.gain)}, tau {span(model.tau, 's')}, leak {span(model.leak)}"
        return {"network": f"{neurons} neurons, {synapse_count(model.weights):,} synapses; {values}"}
    values = f"gain {span(model.gain, '/V')}, swing {si(model.swing, 'V')}"
    return {"circuit": f"{neurons} neurons, {model.conductance.nnz:,} synapses; {values}"}


def _transient_facts(run: Transient) -> Facts:
    states = run.initial.reshape(-1)
    start = ", ".join(f"{u:.6g}" for u in states) if states.size <= _LISTED_STATES else span(states)
    schedules = {"gain": run.gain, "bias": run.bias, "noise": run.noise}
    return {
        "start": start + f", with a seeded jitter of {run.jitter:g} / gain" * bool(run.jitter),
        "stop": si(run.stop, "s") if run.stop else "when it settles",
    } | {
        f"{name} schedule": span(each.values) + f", over {si(each.times[-1], 's')}" * (len(each.times) > 1)
        for name, each in schedules.items()
        if each
    }


def _settings(hardware: Hardware) -> dict[str, Any]:
    """The topology and the keys that are not at their defaults, as a design file takes them."""
    return {
        key.name: _setting(getattr(hardware, key.name), key.metadata.get("unit", ""))
        for key in fields(hardware)
        if getattr(hardware, key.name) != key.default or key.name == "topology"
    }


def _setting(value: Any, unit: str) -> Any:
    return np.asarray(value).item() if unit in _UNPREFIXED else Quantity(value, unit).render(prec="full")
