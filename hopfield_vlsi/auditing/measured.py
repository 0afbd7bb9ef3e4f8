"""Comparing a netlist's amplifiers with the measured model of a design's ``[neuron]``."""

import numpy as np

from hopfield_vlsi.auditing.extraction import Extraction
from hopfield_vlsi.auditing.outputs import Output
from hopfield_vlsi.chips.chip import Chip
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.devices.amplifier import Measured
from hopfield_vlsi.devices.neuron_model import HEAVIEST_LOAD


def departures(found: Extraction, chip: Chip, circuit: Circuit) -> dict[Output, float]:
    """The share of the swing by which each output misses the model, under the load that it really has."""
    assert isinstance(chip.amplifier, Measured)
    stage = chip.amplifier.stage
    wiring, sweep, model = found.wiring, found.survey.sweep, stage.neuron
    u = sweep.volts(wiring.state)
    places = {o: (o.neuron or 0, int(o.sign < 0)) for o in found.survey.outputs.values() if o.curve}
    siemens, fed = np.zeros((wiring.size, 2)), np.zeros((*u.shape, 2))
    for output, (j, side) in places.items():
        for i, load in wiring.synapses_on(output.node).items():
            siemens[j, side] += load
            fed[:, j, side] += load * u[:, i]
    control = chip.transient.control(chip.transient.breakpoints[-1])
    boost = 1.0 if stage.boost is None else stage.boost * circuit.activation.gain_factor(control)
    x = np.clip(stage.threshold + boost * (u + circuit.offset), *model.inputs[[0, -1]])
    # A shorted synapse is a fault of its own, and takes the neuron beyond its model.
    modelled = siemens.max(axis=1) * model.load <= HEAVIEST_LOAD
    expected = model.rest(x, siemens * modelled[:, None], fed * modelled[:, None])
    return {
        output: float(np.abs(sweep.volts([output.node])[:, 0] - expected[:, j, side]).max() / model.swing)
        for output, (j, side) in places.items()
        if modelled[j]
    }
