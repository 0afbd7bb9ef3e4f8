"""Everything that a design file says."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from hopfield_vlsi.core.arrays import Array, assign
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.core.problem import Problem
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.errors import InputError

Subject = Network | Circuit | Problem
MAX_GAIN = 1e12

type Designed = Design | Parts | Subject
"""Whatever a call takes for a design."""


class Parts(ABC):
    """What a design knows of a `Chip`."""

    design: Design

    @abstractmethod
    def as_design(self) -> Design:
        """Return a design that is built as these very parts."""


@dataclass(frozen=True, eq=False, init=False)
class Design:
    """A network, circuit or problem, the run to make with it, and the hardware to build it in.

    A problem brings its own transient, and is built on virtual ground by default if its network has no leak.
    A circuit's parts are used as given, also where the hardware puts them on virtual ground.
    With a `neuron`, the amplifiers are that real circuit; without one they are behavioural.
    `parts` is a chip that was changed by hand; it counts until the model or the hardware is changed.

    Examples
    --------
    >>> design = hv.Design(hv.ADC(bits=3), hardware=hv.Hardware(resistor_sigma=0.01), name="converter")
    >>> design.effects()
    ['resistor_sigma']
    """

    subject: Subject
    transient: Transient
    hardware: Hardware
    name: str
    neuron: Neuron | None
    parts: Parts | None

    def __init__(
        self,
        subject: Subject,
        transient: Transient | None = None,
        hardware: Hardware | None = None,
        name: str = "design",
        neuron: Neuron | None = None,
        parts: Parts | None = None,
    ) -> None:
        if not isinstance(subject, Subject):
            raise InputError(f"a design needs a Network, Circuit or Problem, not {type(subject).__name__}")
        if not isinstance(transient, Transient | None) or not isinstance(hardware, Hardware | None):
            raise InputError("a design takes a Transient and then a Hardware; pass them by keyword")
        if not isinstance(neuron, Neuron | None):
            raise InputError(f"a design's neuron must be a Neuron, not {type(neuron).__name__}")
        if isinstance(subject, Problem):
            transient = transient or subject.transient
            hardware = hardware or Hardware(
                topology="passive" if subject.network.leak.all() else "virtual-ground"
            )
        elif isinstance(subject, Circuit):
            hardware = hardware or Hardware(topology=subject.topology)
            if subject.topology == "passive" != hardware.topology:
                subject = replace(subject, topology=hardware.topology)
        assign(
            self,
            subject=subject,
            transient=transient or Transient(),
            hardware=hardware or Hardware(),
            name=name,
            neuron=neuron,
        )
        assign(self, parts=parts if parts and parts.design._is_built_like(self) else None)
        self.transient.check(self.model.size)
        if (gain := self.model.gain.max()) > MAX_GAIN:
            raise InputError(
                f"gain is {gain:g} and the limit is {MAX_GAIN:g}; a gain of 1e4 is already a step"
            )

    @classmethod
    def of(cls, given: Designed) -> Design:
        """Return a design as it is, a chip's own, and anything else with the default run and hardware."""
        if isinstance(given, Parts):
            return given.as_design()
        return given if isinstance(given, Design) else cls(given)

    @property
    def problem(self) -> Problem | None:
        return self.subject if isinstance(self.subject, Problem) else None

    @property
    def model(self) -> Network | Circuit:
        """The dynamics as the user stated them. `transient` and every result are in its units."""
        return self.subject.network if isinstance(self.subject, Problem) else self.subject

    def effects(self) -> list[str]:
        """Name everything that sets the design apart from its ideal."""
        return (
            self.hardware.effects() + ["[neuron]"] * bool(self.neuron) + ["changed parts"] * bool(self.parts)
        )

    @property
    def needs_parts(self) -> bool:
        """Whether the weights alone fall short of describing the design."""
        return isinstance(self.model, Circuit) or bool(self.effects())

    @property
    def parts_vary(self) -> bool:
        """Whether one chip's parts or noise can differ from the next one's."""
        return self.hardware != self.hardware.nominal() or self.transient.noise is not None

    @property
    def starts_vary(self) -> bool:
        cues = self.problem and self.problem.drawn_starts(0, range(1))
        return bool(self.transient.jitter) or cues is not None

    @property
    def varies(self) -> bool:
        """Whether one chip's run can differ from the next one's."""
        return self.parts_vary or self.starts_vary

    def ideal(self) -> Design:
        return replace(self, hardware=self.hardware.ideal(), neuron=None, parts=None)

    def on_chip(self, seed: int, chip: int) -> Design:
        """Return the design with the cues that one chip draws, by which that chip's answer is read."""
        if self.problem is None or (drawn := self.problem.on_chip(seed, chip)) is self.problem:
            return self
        initial = drawn.transient.initial if self._starts_as_posed else self.transient.initial
        return replace(self, subject=drawn, transient=replace(self.transient, initial=initial))

    def starts(self, seed: int, chips: range) -> Array:
        """Return where consecutive chips start, shape (K, N). Chip k's start depends on (seed, k) alone."""
        run = self.transient
        starts = run.starts(self.model.gain, seed, chips)
        cues = self.problem.drawn_starts(seed, chips) if self.problem and self._starts_as_posed else None
        return starts if cues is None else starts - run.initial.reshape(-1) + cues

    def _is_built_like(self, other: Design) -> bool:
        same_parts = self.hardware.nominal() == other.hardware.nominal() and self.neuron == other.neuron
        return same_parts and self.model is other.model

    @property
    def _starts_as_posed(self) -> bool:
        """Whether the start is the problem's own, and not one that the design puts in its place."""
        problem = self.problem
        return problem is not None and np.array_equal(self.transient.initial, problem.transient.initial)
