"""A measured neuron's figures as labelled phrases, for the terminal and the report alike."""

from hopfield_vlsi.devices.model import NeuronModel
from hopfield_vlsi.model.units import si, span


def model_facts(model: NeuronModel) -> dict[str, str]:
    figures = model.summary()
    limits, drawn = figures["range"], figures["supply_current"]
    errors = (f"{each['error']:.3%} at {si(each['time_constant'], 's')}" for each in figures["errors"])
    return {
        "gain": f"{model.gain:.3g} into {si(model.load, 'Ohm')}",
        "threshold": f"{si(model.threshold, 'V')} from the reference",
        "output": span(figures["output_levels"], "V"),
        "inverse": span(figures["inverse_levels"], "V"),
        "poles": " and ".join(si(hertz, "Hz") for hertz in figures["poles"]),
        "input capacitance": span(figures["input_capacitance"], "F"),
        "supply current": span(drawn, "A") if drawn else "not physical in this model",
        "holds for inputs": span(limits["input"], "V"),
        "holds for loads": f"from {si(limits['least_load'], 'Ohm')} up",
        "holds for time constants": f"from {si(limits['least_time_constant'], 's')} up",
        "error by time constant": ", ".join(errors),
    }
