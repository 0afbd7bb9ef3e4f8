"""The ``simulate`` command."""

from pathlib import Path
from typing import Annotated

import numpy as np
from cyclopts import Parameter

from hopfield_vlsi.cli.printing import show_facts
from hopfield_vlsi.cli.shared import Chip, CircuitEngine, DesignPath, Json, Seed, check_suffix
from hopfield_vlsi.engines import run
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.results import WAVEFORM_SUFFIXES, save_waveforms, to_json
from hopfield_vlsi.model.reading import read
from hopfield_vlsi.model.units import si


def simulate(
    design: DesignPath,
    *,
    engine: CircuitEngine = "ode",
    waveforms: Annotated[Path | None, Parameter(name=["--waveforms", "-o"])] = None,
    chip: Chip = 0,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Run a design once, in ngspice or as an ODE.

    Parameters
    ----------
    waveforms
        Write t, u and v to a .csv or .npz file.
    """
    check_suffix(waveforms, *WAVEFORM_SUFFIXES)
    loaded = load(design)
    waves = run.simulate(loaded, engine, seed, chip)
    if waveforms:
        save_waveforms(waveforms, waves, seed=seed)
    reading = read(loaded, waves)
    if json:
        print(to_json({"engine": engine, "stop": waves.t[-1], **reading.summary()}, seed))
        return
    show_facts(
        {
            "settled": "no" if waves.settling_time is None else f"after {si(waves.settling_time, 's')}",
            "stopped at": si(waves.t[-1], "s"),
            "final outputs": np.array2string(
                waves.final_outputs, precision=4, threshold=64, suppress_small=True
            ),
            "result": reading.describe(),
        },
        f"{loaded.name} on {engine}",
    )
