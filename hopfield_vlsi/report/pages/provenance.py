"""What it takes to repeat a run: its seeds, the design's settings and the software."""

import platform
from dataclasses import fields
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from quantiphy import Quantity

from hopfield_vlsi.files.results import stamp
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.model.units import si
from hopfield_vlsi.model.weights import synapse_count
from hopfield_vlsi.report.content import Facts, Section
from hopfield_vlsi.studies.fingerprint import fingerprint

_UNPREFIXED = ("", "C", "/K")
_LISTED_STATES = 16


def repeat_section(design: Design, run: Facts) -> Section:
    """`run` holds the seed, and whatever else chose this run of the design."""
    facts = {
        **run,
        "design fingerprint": fingerprint(design),
        "problem": design.problem and _problem(design.problem),
        **_model_facts(design.model),
        **_transient_facts(design.transient),
        "hardware": _settings(design.hardware) + "; ideal" * (not design.effects()),
        "neuron": design.neuron and _settings(design.neuron),
    }
    return Section("To repeat this run", facts=facts)


def software_facts() -> Facts:
    made = stamp(None)
    versions = made["versions"] | {name: version(name) for name in ("NumPy", "SciPy", "Numba")}
    return {
        "versions": ", ".join(f"{name} {number or 'not found'}" for name, number in versions.items()),
        "platform": f"Python {platform.python_version()} on {platform.system()} {platform.machine()}",
        "written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC, format version {made['format_version']}",
    }


def _problem(problem: object) -> str:
    """Its kind, with the settings that are single values."""
    plain = (
        f"{name} = {value:.12g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in vars(problem).items()
        if isinstance(value, str | int | float) and not name.startswith("_")
    )
    # What has been cached since the problem was made is not a setting.
    given = [setting for setting in plain if not hasattr(type(problem), setting.split()[0])]
    return ", ".join([type(problem).__name__, *given])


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
        f"{name} schedule": f"{span(each.values)}, over {si(each.times[-1], 's')}"
        for name, each in schedules.items()
        if each
    }


def _settings(section: Any) -> str:
    """The keys that are not at their defaults, and the topology."""
    return ", ".join(
        f"{key.name} = {_setting(getattr(section, key.name), key.metadata.get('unit', ''))}"
        for key in fields(section)
        if getattr(section, key.name) != key.default or key.name == "topology"
    )


def _setting(value: Any, unit: str) -> str:
    if isinstance(value, float):
        plain = f"{value:.9g} {unit}".strip()
        return plain if unit in _UNPREFIXED else Quantity(value, unit).render(prec=8)
    return " ".join(value) if isinstance(value, tuple) else str(value)


def span(values: Array, unit: str = "") -> str:
    return " to ".join(
        dict.fromkeys(si(end, unit) if unit else f"{end:.4g}" for end in (values.min(), values.max()))
    )
