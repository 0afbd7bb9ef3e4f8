"""A real neuron as it stands in a chip, for its netlist and its equations alike."""

from dataclasses import dataclass

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.devices.cell import Cell
from hopfield_vlsi.devices.neuron_model import NeuronModel


@dataclass(frozen=True, eq=False)
class Stage:
    """The subcircuits in `cell`, and the `neuron` measured on them at `temperature`, in Celsius.

    The neuron's input is ``threshold + u + offset``. Under a gain schedule an ideal stage multiplies
    ``u + offset`` by the control and by `boost`, which is otherwise None.
    """

    cell: Cell
    neuron: NeuronModel
    temperature: float
    threshold: float
    boost: Array | None
