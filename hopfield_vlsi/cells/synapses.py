"""The kinds of synapse, by the name that ``[hardware] synapse`` gives them."""

from dataclasses import fields

from hopfield_vlsi.cells.memristor import Memristor
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.synapse import Synapse

SYNAPSES = {cell.kind: cell for cell in (Synapse, Memristor)}


def synapse_of(hardware: Hardware) -> Synapse:
    cell = SYNAPSES[hardware.synapse]
    return cell(**{key.name: getattr(hardware, key.name) for key in fields(cell)})
