"""A design in parts."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from hopfield_vlsi.cells.amplifier import Amplifier
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design, Parts
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.hardware.noise import with_hardware_noise
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.ode.system import System
lazy from hopfield_vlsi.hardware.variation import varied


@dataclass(frozen=True, eq=False, repr=False)
class Chip(Parts):
    """The parts of a design as they are built. `build` makes one; any call that takes a design takes it too.

    Attributes
    ----------
    ideal : Circuit
        The parts that realise the design exactly, in SI units.
    nominal : Circuit
        Those with the effects that every chip has. `notes` says what they changed. Put other parts here with
        `dataclasses.replace` to try them; `built` keeps those that the passes made.
    scales : Scales
        The volts and amperes of the design's units.
    amplifier : Amplifier
        The kind of cell that the neurons are. The synapses' kind is the circuits' own.
    seed, number : int
        Which chip this is, if it is a `sample`; otherwise `number` is None.

    Examples
    --------
    >>> hardware = hv.Hardware(resistor_sigma=0.01)
    >>> chip = hv.build(hv.Design(hv.Network([[0, -1], [-1, 0]], gain=5), hardware=hardware))
    >>> chip.nominal.part_count()["resistors"]
    4
    >>> hv.verify(chip.sample(seed=0, number=7)).verdict
    'pass'
    """

    design: Design
    ideal: Circuit
    nominal: Circuit
    built: Circuit
    scales: Scales
    amplifier: Amplifier[Any, Any]
    notes: tuple[str, ...] = ()
    seed: int = 0
    number: int | None = None

    def sample(self, seed: int = 0, number: int = 0) -> Chip:
        """Return one chip, with its own mismatch and faults. It depends on (seed, number) alone."""
        return replace(self, seed=seed, number=number)

    def as_design(self) -> Design:
        if self.circuit is self.built:
            return self.design
        hardware = self.design.hardware
        if self.number is not None:  # its mismatch is drawn already
            hardware = hardware.without(*hardware.effects("random"))
        return replace(self.design, hardware=hardware, parts=replace(self, nominal=self.circuit))

    @cached_property
    def circuit(self) -> Circuit:
        """This chip's own parts: the nominal ones, unless it is a sample of hardware that varies."""
        if self.number is None or not self.design.hardware.effects("random"):
            return self.nominal
        return varied(self.nominal, self.design.hardware, self.seed, self.number)

    @cached_property
    def transient(self) -> Transient:
        """The design's transient in volts and amperes, with the hardware's noise."""
        driven = self.scales.to_circuit(self.amplifier.driven(self.design.transient))
        return with_hardware_noise(driven, self.nominal, self.design.hardware)

    @cached_property
    def system(self) -> Callable[[Transient], System]:
        """Gives the equations of `circuit` under any transient in volts and amperes."""
        return self.amplifier.equations(self.circuit)

    @property
    def features(self) -> set[str]:
        """Name what an engine must know to run this chip. A new field of a part names itself here."""
        circuit = self.nominal
        found = {type(self.amplifier).__name__.lower(), *self.design.hardware.effects("random")}
        for part, spec in ("amplifier", circuit.amplifier), ("wire", circuit.wires):
            found |= {f"{part} {key.name}" for key in fields(spec) if getattr(spec, key.name) != key.default}
        return found | {"linear synapses" if circuit.synapse.linear else "nonlinear synapses"}
