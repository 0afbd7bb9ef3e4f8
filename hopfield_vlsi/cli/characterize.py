"""The ``characterize`` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Output, check_suffix
from hopfield_vlsi.devices import characterize as measuring
from hopfield_vlsi.files.design import load_neuron
from hopfield_vlsi.files.neuron import save_neuron_model
from hopfield_vlsi.files.quantities import quantity
from hopfield_vlsi.pages.page import Section


def characterize(
    design: Path,
    *,
    corner: str | None = None,
    supply: str | None = None,
    temperature: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    model: Annotated[Path | None, Parameter(name=["--model", "-o"])] = None,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Measure a transistor-level neuron and save its model.

    Parameters
    ----------
    design
        A design file; only its [neuron] section and its temperature matter, and it may have nothing else.
    corner
        Instead of the design's.
    supply
        Volts, instead of the design's.
    temperature
        Celsius, instead of the design's.
    model
        Also write the model's tables to this .npz file. The other commands find it in the cache.
    """
    check_suffix(model, ".npz")
    neuron, hardware = load_neuron(design)
    changes: dict[str, Any] = {"corner": corner, "supply": supply and quantity(supply, "V")}
    neuron = replace(neuron, **{key: value for key, value in changes.items() if value is not None})
    celsius = hardware.temperature if temperature is None else quantity(temperature, "C")
    result = measuring.characterize(neuron, celsius)
    path = str(save_neuron_model(result, model) if model else measuring.cache_file(neuron, celsius))
    return output.emit(result, None, result.summary() | {"path": path}, Section(facts={"saved in": path}))
