"""What every engine offers, and what it declares."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.trajectory import Outcomes, Status, Trajectory
from hopfield_vlsi.core.workers import Workers
from hopfield_vlsi.errors import (
    InputError,
    OutOfRangeError,
    SimulatorError,
    SimulatorTimeoutError,
    UnsupportedError,
)
lazy from hopfield_vlsi.chips.build import build
lazy from hopfield_vlsi.engines.run import Run

PLAIN_FEATURES: frozenset[str] = frozenset(
    {
        *("behavioural", "measured", "linear synapses", "wire resistance", "wire capacitance"),
        *(f"amplifier {key}" for key in ("bandwidth", "slew_rate", "rail", "open_loop_gain", "opamp_gain")),
        *(f"amplifier {key}" for key in ("output_resistance", "input_capacitance")),
        *(f"amplifier {key}" for key in ("inverter_gain", "inverter_delay")),
        *(f"{part}_sigma" for part in ("resistor", "die", "capacitor", "bias", "offset")),
        *("stuck_open", "stuck_short"),
    }
)
"""Those that every circuit engine has."""


class Engine(ABC):
    """A way to run designs. Trial k and chip k depend on the seed and k alone."""

    name: str
    batched: ClassVar[bool] = False
    """Whether many runs in one call cost far less than each alone."""
    external: ClassVar[bool] = False
    """Whether each run is a simulator's process, so that threads can run several at once."""

    @abstractmethod
    def run_trials(self, design: Design, trials: range, seed: int = 0) -> Outcomes:
        """Run chip 0 from the start of each of the `trials`. Outputs are in the design's units."""

    def lacks(self, design: Design) -> list[str]:
        """Name the features of a design that the engine must hand over or refuse."""
        return []


class CircuitEngine(Engine):
    """An engine that simulates the circuit. A new one gives `waveforms`, and declares its `features`.

    A chip with any other of `Chip.features` goes to the engine named by `stand_in`, or else is refused.
    """

    features: ClassVar[frozenset[str]]
    stand_in: ClassVar[str | None] = None

    @abstractmethod
    def waveforms(self, run: Run) -> Trajectory:
        """Make one run. The waveforms are in the design's units."""

    def version(self) -> str | None:
        """Return the version of any program that the results depend on."""
        return None

    def lacks(self, design: Design) -> list[str]:
        return sorted(build(design).features - self.features) if design.needs_parts else []

    def follow(self, run: Run) -> Trajectory:
        """As `waveforms`, for one of a study's many chips."""
        return self.waveforms(run)

    def run_trials(self, design: Design, trials: range, seed: int = 0) -> Outcomes:
        def end(trial: int) -> Outcomes:
            return Outcomes.of(self.waveforms(Run(design, seed, trial=trial)))

        with Workers() as pool:
            return Outcomes.joined((pool.map if self.external else map)(end, trials))

    def run_chips(self, design: Design, chips: range, seed: int = 0, threads: int | None = None) -> Outcomes:
        """Run each of the `chips` from its own start. One whose simulation breaks down has FAILED."""
        return self.ends((Run(design, seed, chip) for chip in chips), design.varies, design.parts_vary)

    def ends(self, runs: Iterable[Run], forgiving: bool, varied_chips: bool = False) -> Outcomes:
        """Make the runs one by one. With `forgiving`, a run that diverges or does not converge has FAILED.

        One of several `varied_chips` may be OUT_OF_RANGE; any other run that is has a fault in its design.
        """

        def end(run: Run) -> Outcomes:
            if run.design.needs_parts:
                _ = run.chip.circuit  # a design that cannot be built is bad input, not a failed chip
            try:
                return Outcomes.of(self.waveforms(run))
            except OutOfRangeError:
                if not varied_chips:
                    raise
                status = Status.OUT_OF_RANGE
            except (SimulatorError, InputError) as error:
                if isinstance(error, UnsupportedError | SimulatorTimeoutError) or not forgiving:
                    raise
                status = Status.FAILED
            outputs = np.full((1, run.design.model.size), np.nan)
            return Outcomes(outputs, np.array([status], np.int8), np.zeros(1))

        return Outcomes.joined(map(end, runs))
