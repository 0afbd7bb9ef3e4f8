"""The ``simulate`` command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from cyclopts import Parameter

from hopfield_vlsi.cli.shared import (
    DEFAULT_OUTPUT,
    Chip,
    CircuitEngine,
    DesignPath,
    Output,
    Seed,
    check_suffix,
)
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.reading import Reading, read
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.units import si
from hopfield_vlsi.engines import calls
from hopfield_vlsi.engines.registry import ENGINES, chosen, handover
from hopfield_vlsi.engines.sections import chip_facts
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.results import WAVEFORM_SUFFIXES, save_waveforms
from hopfield_vlsi.pages.page import Page, Section
from hopfield_vlsi.pages.result import Result


@dataclass(frozen=True, eq=False)
class Simulation(Result):
    design: Design
    engine: str
    seed: int
    chip: int
    waves: Trajectory
    reading: Reading
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        return {
            "engine": self.engine,
            "stop": self.waves.t[-1],
            **self.reading.summary(),
            "notes": self.notes,
        }

    def page(self) -> Page:
        waves, name, said = self.waves, self.design.name, self.reading.describe()
        facts = {
            "settled": "no" if waves.settling_time is None else f"after {si(waves.settling_time, 's')}",
            "stopped at": si(waves.t[-1], "s"),
            "final outputs": np.array2string(
                waves.final_outputs, precision=4, threshold=64, suppress_small=True
            ),
            "result": said,
        }
        sections = [Section(facts=facts), *waves.page().sections]
        run = {"engine": self.engine, **chip_facts(self.seed, self.chip)}
        return Page(
            "Simulation", name, said, sections, title=f"{name} on {self.engine}", design=self.design, run=run
        )


def simulate(
    design: DesignPath,
    *,
    engine: CircuitEngine = "ode",
    waveforms: Annotated[Path | None, Parameter(name=["--waveforms", "-o"])] = None,
    chip: Chip = 0,
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Run a design once, in ngspice or as an ODE.

    Parameters
    ----------
    waveforms
        Write t, u and v to a .csv or .npz file.
    """
    check_suffix(waveforms, *WAVEFORM_SUFFIXES)
    loaded = load(design)
    waves = calls.simulate(loaded, engine, seed, chip)
    if waveforms:
        save_waveforms(waveforms, waves, seed=seed)
    reading = read(loaded.on_chip(seed, chip), waves)
    used, notes = chosen(loaded, engine, ENGINES).name, handover(loaded, engine)
    return output.emit(Simulation(loaded, used, seed, chip, waves, reading, notes), seed)
