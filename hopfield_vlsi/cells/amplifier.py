"""What every kind of amplifier cell offers to synthesis, the engines and the checks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple, Self

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.finding import Finding
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.power import Power
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.units import si
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.nodal.mesh import Mesh
from hopfield_vlsi.ode.system import System
from hopfield_vlsi.pages.page import Facts
from hopfield_vlsi.spice.netlist import Netlist
from hopfield_vlsi.spice.raw import Plot
from hopfield_vlsi.spice.steps import Steps


class ModelAllowance(NamedTuple):
    """The error `measured` on the lone neuron at its `conditions`, and that `allowed` for the network.

    `supply_power` is the watts that ngspice's supplies deliver at the end of the run, or None where the
    neuron's model is not physical.
    """

    measured: float
    allowed: float
    supply_power: float | None
    conditions: str

    def facts(self) -> Facts:
        return {
            "conditions": self.conditions,
            "model error": f"{self.measured:.2%} on the lone neuron; {self.allowed:.2%} is allowed",
            "supply power in ngspice": None if self.supply_power is None else si(self.supply_power, "W"),
        }


class Recording[S, N](NamedTuple):
    """ngspice's `plot` of a `netlist`, beside the equations of `system`.

    `volts`, shape (T, nodes), is that of each node of the `mesh`. `inflow`, shape (T, N), is the current that
    the sources and amplifiers put into each summing node.
    """

    system: S
    netlist: N
    plot: Plot
    waves: Trajectory
    mesh: Mesh
    volts: Array
    inflow: Array


class Amplifier[S: System, N: Netlist](ABC):
    """One kind of neuron amplifier, with S the class of its equations and N that of its netlist.

    The two are written apart, so that each checks the other.
    """

    exact: ClassVar[bool]
    """Whether the netlist holds the very law of the equations, where a real neuron has only a model."""
    rtol: ClassVar[float]
    """The tightest tolerance that its equations repay."""

    @classmethod
    @abstractmethod
    def synthesize(cls, design: Design) -> tuple[Self, Circuit, Scales, list[str]]:
        """Choose the ideal parts around this kind of amplifier. Return the cell, parts, scales and notes."""

    @abstractmethod
    def fitted(self, circuit: Circuit, hardware: Hardware) -> Circuit:
        """Return the circuit with the amplifiers' own imperfections, or refuse one that they cannot drive."""

    def driven(self, transient: Transient) -> Transient:
        """Return the part of a design's transient that is not already built into the parts."""
        return transient

    @abstractmethod
    def equations(self, circuit: Circuit) -> Callable[[Transient], S]:
        """Derive the circuit's equations once, for any transient in volts and amperes."""

    @abstractmethod
    def netlist(self, circuit: Circuit, transient: Transient, name: str, notes: tuple[str, ...]) -> N: ...

    @abstractmethod
    def power(self, system: S, t: Array, y: Array, hardware: Hardware) -> Power:
        """Evaluate the power along the states `y`, shape (T, n)."""

    @abstractmethod
    def record(self, system: S, netlist: N, plot: Plot) -> Recording[S, N]:
        """Read a run of the netlist, or of an edited copy. Raise `MissingNodeError` if it lacks a node."""

    @abstractmethod
    def faults(self, recording: Recording[S, N], steps: Steps, balanced: bool) -> list[Finding]:
        """Name the amplifiers, supplies and starts that are wrong. `balanced` says whether KCL holds."""

    def allowance(self, recording: Recording[S, N]) -> ModelAllowance | None:
        """Return how far ngspice may be from equations that are not `exact`."""
        return None
