"""Reading a design's ``[neuron]`` section, and saving the neuron's measured model."""

import os
from dataclasses import fields
from pathlib import Path
from string import Template
from typing import Any

from hopfield_vlsi.core.neuron import DIALECTS, PROCESSES, SHIPPED, Neuron
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import replacing
from hopfield_vlsi.files.section import Section
lazy from hopfield_vlsi.devices.neuron_model import NeuronModel


def read_neuron(section: Section) -> Neuron:
    section.allow(*(key.name for key in fields(Neuron)))
    given = {
        key.name: _value(section, key.name, key.metadata) for key in fields(Neuron) if key.name in section
    }
    with section.located():
        return Neuron(**given)


def neuron_entries(neuron: Neuron) -> dict[str, Any]:
    """Return the section that `read_neuron` reads back, from any folder."""
    return {
        key: value.resolve().as_posix() if isinstance(value, Path) else value
        for key, value in vars(neuron).items()
        if value is not None
    }


def save_neuron_model(model: NeuronModel, path: str | Path) -> Path:
    """Write a measured model as .npz, which `NeuronModel.load_file` reads.

    Returns
    -------
    Path
        The file.

    Examples
    --------
    >>> design = hv.load("circuits/cmos_memory.toml")
    >>> hv.save_neuron_model(hv.characterize(design), "neuron.npz").name
    'neuron.npz'
    """
    with replacing(path) as scratch:
        scratch.write_bytes(model.to_bytes())
    return Path(path)


def _value(section: Section, key: str, metadata: Any) -> Any:
    if metadata:
        return section.quantity(key, metadata["unit"])
    if key == "pins":
        return section.get(key, _pins)
    if key == "dialect":
        return section.choice(key, DIALECTS)
    if key == "subckt" and "file" not in section and section.text(key).lower() in SHIPPED:
        return section.text(key).lower()
    if key == "library" and section.text(key).lower() in PROCESSES:
        return section.text(key).lower()
    return _path(section, key) if key in ("file", "library") else section.text(key)


def _pins(value: Any) -> tuple[str, ...]:
    roles = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(roles, list) or not all(isinstance(role, str) for role in roles):
        raise InputError('give a list of roles in the order of the pins, as ["input", "output", "supply"]')
    return tuple(roles)


def _path(section: Section, key: str) -> Path:
    """Vendors' files live outside a project, so a path may hold ``$NAME`` from the environment."""
    template = Template(section.text(key))
    with section.located(key):
        for name in set(template.get_identifiers()) - set(os.environ):
            raise InputError(f"the environment variable {name} is not set; set it, or write the path out")
    return Section({key: template.safe_substitute(os.environ)}, section.file, section.name).path(key)
