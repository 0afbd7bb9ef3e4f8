"""The pages of what is not a verdict: a measured neuron, a netlist and one run's waveforms."""

from collections.abc import Iterator
from hashlib import sha256

from hopfield_vlsi.devices.model import NeuronModel
from hopfield_vlsi.devices.netlist import MeasuredNetlist
from hopfield_vlsi.devices.wording import model_facts
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.units import parts_text, si
from hopfield_vlsi.report.content import Page, Picture, Section
from hopfield_vlsi.report.pages.circuit import schematic_section
from hopfield_vlsi.spice.netlist import Netlist

_NEURON_TILES = "gain", "poles", "supply current"
_LISTED_LINES = 24


def neuron_page(model: NeuronModel) -> Page:
    facts = model_facts(model)
    tiles = {name: facts.pop(name) for name in _NEURON_TILES}
    picture = Picture.of(model, "Measured in ngspice, on the neuron alone.")
    sections = [Section(tiles=tiles, facts=facts), Section("Measurements", picture=picture)]
    return Page("Measured neuron", model.name, f"gain {tiles['gain']}, at {model.conditions}", iter(sections))


def netlist_page(netlist: Netlist) -> Page:
    def sections() -> Iterator[Section]:
        count = netlist.text.count("\n")
        opening = netlist.text.split("\n", _LISTED_LINES)[:_LISTED_LINES]
        facts = {"lines": f"{count:,}", "SHA-256": sha256(netlist.text.encode()).hexdigest()}
        yield Section(facts=facts, listing="\n".join(opening + ["..."] * (count > _LISTED_LINES)))
        yield schematic_section(netlist.circuit, "as written", measured=isinstance(netlist, MeasuredNetlist))

    return Page("Netlist", netlist.name, parts_text(netlist.part_count()), sections())


def trajectory_page(waves: Trajectory) -> Page:
    steps, neurons = waves.u.shape
    end = "not settled" if waves.settling_time is None else f"settled at {si(waves.settling_time, 's')}"
    headline = f"{neurons:,} neurons at {steps:,} times up to {si(waves.t[-1], 's')}; {end}"
    return Page("Waveforms", "", headline, iter([Section(picture=Picture.of(waves, "States and outputs."))]))
