"""The figures that a design review asks for, from the ODE of one chip."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from hopfield_vlsi.core.design import Designed
from hopfield_vlsi.core.power import Power
from hopfield_vlsi.core.problem import Trials
from hopfield_vlsi.core.reading import Reading, read
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.units import parts_text, si
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.engines.sections import chip_facts, circuit_sections
from hopfield_vlsi.errors import DivergedError
from hopfield_vlsi.ode.integrate import Integration, integrate
from hopfield_vlsi.pages.page import Facts, Page, Picture, Section
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.verification.stability import Stability, bandwidth_needed, stability_of
lazy from hopfield_vlsi.pages.style import outputs_figure
lazy from hopfield_vlsi.verification.figures import power_figure

_BLOCK_VALUES = 300_000  # keeps the memory of a long run of a large circuit flat


@dataclass(frozen=True, eq=False)
class SignOff(Result):
    """Each figure is worked out when first asked for. Those of a final state are None if there is none."""

    run: Run

    @cached_property
    def ode(self) -> Integration:
        return integrate(self.run.chip.system(self.run.circuit_transient), self.run.chip.amplifier.rtol)

    @property
    def waves(self) -> Trajectory:
        """In volts."""
        return self.ode.trajectory

    @cached_property
    def reading(self) -> Reading:
        return read(self.run.design, self.run.chip.scales.to_design(self.waves))

    @cached_property
    def ideal_run(self) -> Run:
        """The same run on ideal hardware. It keeps its rails if nothing else bounds it."""
        run, design = self.run, self.run.design
        if not design.effects():
            return run
        ideal = design.ideal()
        linear = any(np.isinf(each.law.high) for each in design.model.activation.populations)
        if linear and design.hardware.rail and _diverges(replace(run, design=ideal)):
            ideal = replace(ideal, hardware=replace(ideal.hardware, rail=design.hardware.rail))
        if design.transient.noise is not None:  # so that both end on the same sample
            ideal = replace(ideal, transient=replace(ideal.transient, stop=run.stop))
        return replace(run, design=ideal)

    @cached_property
    def ideal_waves(self) -> Trajectory:
        """In the design's units."""
        run = self.run
        if not run.design.effects():
            return run.chip.scales.to_design(self.waves)
        return self.ideal_run.integrated()

    @cached_property
    def stability(self) -> Stability | None:
        """None if the circuit is too large for a dense eigenvalue analysis."""
        return stability_of(self.ode)

    @property
    def lags(self) -> bool:
        """Whether the amplifiers or inverters have a pole."""
        amplifier = self.run.chip.circuit.amplifier
        return bool(amplifier.bandwidth or amplifier.inverter_delay)

    @cached_property
    def bandwidth_needed(self) -> float | None:
        return bandwidth_needed(replace(self.run.design, neuron=None), self.ideal_waves)

    @cached_property
    def power(self) -> Power:
        t, system, chip = self.waves.t, self.ode.system, self.run.chip
        pieces = [
            chip.amplifier.power(system, times, self.ode.state_at(times), chip.design.hardware)
            for times in np.array_split(t, 1 + len(t) * len(system.start) // _BLOCK_VALUES)
        ]
        watts, amperes = np.hstack([(piece.watts, piece.amperes) for piece in pieces])
        return replace(pieces[0], t=t, watts=watts, amperes=amperes)

    @cached_property
    def figures(self) -> dict[str, float | None]:
        """SI units. The margin is the least distance of any amplifier's input from its threshold."""
        circuit, waves, power = self.run.chip.circuit, self.waves, self.power
        ohms = np.concatenate([1 / np.abs(circuit.conductance.data), circuit.leak_resistance])
        ohms = ohms[np.isfinite(ohms)]
        figures = {
            "settling_time": waves.settling_time,
            "static_power": None,
            "peak_power": power.peak,
            "energy_per_solution": None,
            "peak_amplifier_current": float(power.amperes.max()),
            "smallest_resistor": float(ohms.min()) if ohms.size else None,
            "largest_resistor": float(ohms.max()) if ohms.size else None,
            "resistor_spread": float(ohms.max() / ohms.min()) if ohms.size else None,
            "margin": None,
        }
        if waves.settling_time is not None:
            solved = min(max(waves.settling_time, self.run.design.transient.breakpoints[-1]), waves.t[-1])
            figures["static_power"] = power.final
            figures["energy_per_solution"] = power.energy_until(solved)
            figures["margin"] = float(np.abs(waves.u[-1] + circuit.offset).min())
        return figures

    def summary(self, with_bandwidth: bool = True) -> dict[str, Any]:
        """Finding the bandwidth needed takes a dozen pole analyses, so it can be left out."""
        return {
            **self.reading.summary(),
            **self.figures,
            "power_includes": self.power.includes,
            "parts": self.run.chip.nominal.part_count(),
            "scales": self.run.chip.scales.summary(),
            "stability": self.stability and self.stability.summary(),
            **({"bandwidth_needed": self.bandwidth_needed} if with_bandwidth else {}),
        }

    def page(self) -> Page:
        run, said = self.run, self.reading.describe()

        def sections() -> Iterator[Section]:
            yield Section(tiles=self.tiles(), notes=["These figures come from the ODE; ngspice was not run."])
            power = self.power_section()
            yield replace(power, title="", facts={"result": said, **power.facts})

        def appendix() -> Iterator[Section]:
            (waves,) = self.waves.page().sections
            yield replace(waves, title="Waveforms of the parts' ODE, in volts")
            yield self.answer_section(self.reading, "ode")
            yield from circuit_sections(run)

        design, chip = run.design, chip_facts(run.seed, run.number)
        return Page("Sign-off figures", design.name, said, sections(), appendix(), design=design, run=chip)

    def tiles(self) -> Facts:
        figures = self._figure_facts()
        final = {name: figures[name] for name in ("static power", "energy per solution", "margin")}
        return {"settling time": figures["settling time"] or "not settled", **final}

    def power_section(self, with_bandwidth: bool = True) -> Section:
        facts = self._figure_facts()
        facts["parts"] = parts_text(self.run.chip.nominal.part_count())
        facts["stability"] = _stability_text(self.stability, self.reading.oscillation)
        if with_bandwidth:
            hertz = self.bandwidth_needed
            facts["bandwidth needed"] = "not found" if hertz is None else si(hertz, "Hz") if hertz else "any"
        facts["power includes"] = self.power.includes
        picture = Picture(
            "From the ODE. In the shaded half, a real pole leaves the start and a complex pair oscillates.",
            lambda: power_figure(self.power, self.stability, self.run.chip.circuit.time_constants.min()),
        )
        return Section("The circuit", facts=facts, picture=picture)

    def answer_section(self, reading: Reading, engine: str) -> Section:
        """Show the problem's own picture of a run's end or, without a problem, the outputs."""
        outputs, ideal = reading.final_outputs, self.ideal_waves.final_outputs
        draw = partial(outputs_figure, outputs, ideal)
        if (problem := self.run.design.problem) and reading.answer:
            draw = partial(problem.figure, Trials([reading.answer], outputs[None], ideal=ideal))
        picture = Picture("Read from the outputs at the end of the run, with no repair.", draw)
        return Section("Answer", facts={f"on {engine}": reading.describe()}, picture=picture)

    def _figure_facts(self) -> dict[str, str | None]:
        return {
            name.replace("_", " "): None if value is None else si(value, FIGURE_UNITS[name])
            for name, value in self.figures.items()
        }


def _stability_text(poles: Stability | None, oscillation: float | None) -> str:
    if poles is None:
        return "too many states for a pole analysis"
    kinds = {True: "stable equilibrium", False: "unstable equilibrium", None: "no equilibrium found"}
    text = kinds[poles.stable]
    if hertz := poles.predicted_oscillation:
        text += f"; the poles predict oscillation near {si(hertz, 'Hz')}"
    if oscillation:
        text += f"; the transient oscillates at {si(oscillation, 'Hz')}"
    return text


def _diverges(run: Run) -> bool:
    try:
        run.integrated()
    except DivergedError:
        return True
    return False


FIGURE_UNITS = {
    "settling_time": "s",
    "static_power": "W",
    "peak_power": "W",
    "energy_per_solution": "J",
    "peak_amplifier_current": "A",
    "smallest_resistor": "Ohm",
    "largest_resistor": "Ohm",
    "resistor_spread": "",
    "margin": "V",
}


def signoff(design: Designed, seed: int = 0, chip: int = 0) -> SignOff:
    """Work out one chip's speed, power and margins from its parts. This needs no ngspice.

    Returns
    -------
    SignOff
        Its `figures` in SI units, `stability`, `bandwidth_needed` and `power`.

    Examples
    --------
    >>> hv.signoff(hv.load("circuits/two_neurons.toml")).figures["static_power"] < 1e-3
    True
    """
    return SignOff(Run.of(design, seed, chip))
