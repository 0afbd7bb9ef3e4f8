"""Transistor-level designs: the ODE against ngspice at every corner, and the speed of a yield study.

The sky130 rows need SKY130_LIB, and the op-amp rows OPAMP_MODELS; both default to folders in HOPFIELD_DATA.
"""

import os
import resource
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hopfield_vlsi.core.units import si
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.files.design import load
from hopfield_vlsi.spice import runner
from hopfield_vlsi.studies.stimuli import stimulated
from hopfield_vlsi.verification.verify import verify

CIRCUITS = Path(__file__).parents[1] / "circuits"
CORNERS = list(product(("tt", "ss", "ff"), (-40, 27, 125)))
CHIPS, REPLAYS = 5000, 12
HARSH = {"resistor_sigma": 0.3, "offset_sigma": 0.04}  # so that some chips fail


def cpu():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def at(design, corner, celsius):
    neuron, hardware = replace(design.neuron, corner=corner), replace(design.hardware, temperature=celsius)
    return replace(design, neuron=neuron, hardware=hardware)


def accuracy_row(label, designs):
    results = [verify(stimulated(design, case)) for design in designs for case in design.problem.stimuli()]
    passed, right = sum(r.verdict == "pass" for r in results), sum(bool(r.answer_is_right) for r in results)
    errors, watts = [r.max_error for r in results], [r.allowance.supply_power for r in results]
    power = max(abs(r.signoff.power.watts[-1] / r.allowance.supply_power - 1) for r in results)
    print(
        f"| {label} | {len(results)} | {passed} | {right} | {np.median(errors):.2%} | {max(errors):.2%} "
        f"| {si(min(watts), 'W')} to {si(max(watts), 'W')} | {power:.3%} |",
        flush=True,
    )


def speed_row(label, design):
    one_cue = design.problem.with_cue(design.problem.cue)
    design = replace(design, subject=one_cue, hardware=replace(design.hardware, **HARSH))
    Fast().run_chips(design, range(1), threads=1)
    start = cpu()
    ends = Fast().run_chips(design, range(CHIPS), threads=1)
    ours = (cpu() - start) / CHIPS
    right = design.problem.accepts(ends.outputs, None, 0.0) & ends.settled
    chosen = np.concatenate([np.flatnonzero(each)[: REPLAYS // 2] for each in (right, ~right)])
    theirs, agreed = [], 0
    for chip in chosen:
        run = Run(design, number=int(chip))
        deck, start = run.netlist.text, cpu()
        plot = runner.run(deck, run.stop)
        theirs.append(cpu() - start)
        outputs = run.chip.scales.outputs(run.netlist.waveforms(plot).final_outputs)
        agreed += np.array_equal(outputs > 0, ends.outputs[chip] > 0)
    print(
        f"| {label} | {right.mean():.1%} | {si(ours, 's')} | {si(np.median(theirs), 's')} "
        f"| {np.median(theirs) / ours:,.0f}x | {agreed} of {len(chosen)} |"
    )


def main():
    if data := os.environ.get("HOPFIELD_DATA"):
        os.environ.setdefault("SKY130_LIB", f"{data}/sky130/sky130_01v8.lib")
        os.environ.setdefault("OPAMP_MODELS", f"{data}/opamps")
    names = ["cmos_memory", *["sky130_memory"] * ("SKY130_LIB" in os.environ)]
    memories = {name: load(CIRCUITS / f"{name}.toml") for name in names}
    print("| Design | Runs | Pass | Right | Median error | Worst error | Supply power | Its worst error |")
    print("|---|---|---|---|---|---|---|---|")
    for name, design in memories.items():
        accuracy_row(f"{name}, 9 corners x 3 cues", [at(design, *corner) for corner in CORNERS])
    for name in "cmos_maxcut", "cmos_tsp", *["opamp_adc"] * ("OPAMP_MODELS" in os.environ):
        accuracy_row(name, [load(CIRCUITS / f"{name}.toml")])
    print("\n| Design | Chips right | Fast engine, CPU a chip | ngspice | Ratio | Replays that agree |")
    print("|---|---|---|---|---|---|")
    for name, design in memories.items():
        speed_row(name, design)


if __name__ == "__main__":
    with TemporaryDirectory() as cache:
        os.environ["HOPFIELD_CACHE"] = cache
        main()
