"""Netlists, the ODE and verify against plain ngspice. `--full` adds the plain 200-neuron run, of minutes."""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import bare
import inputs
import numpy as np
from designs import dense, with_fault
from measure import COMMAND, measure

import hopfield_vlsi as hv


def row(case, result):
    print(f"| {case} | {result} |", flush=True)


def seconds(job, *arguments, repeats=1):
    def once():
        started = time.perf_counter()
        job(*arguments)
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


def verified(folder, *options, repeats=1):
    cost = measure(COMMAND, "verify", "design.toml", "--json", *options, folder=folder, repeats=repeats)
    result = json.loads(cost.output)
    return (
        cost,
        result,
        f"{result['verdict']}, {result['method']}, {cost.seconds:.2f} s, {cost.megabytes:.0f} MB",
    )


def small_verify(folder):
    inputs.write_design(folder, dense(16))
    cost, _, text = verified(folder, repeats=5)
    script = measure(sys.executable, bare.__file__, "verify", folder, repeats=5).seconds
    row("`verify`, 16 neurons", f"{text}: {cost.seconds / script:.2f}x the time of the bare script")


def large_verify(folder):
    for size in 100, 200, 400:
        inputs.write_design(folder, dense(size))
        cost, _, text = verified(folder)
        if size == 100 or (size == 200 and "--full" in sys.argv):
            plain = seconds(bare.ngspice, folder)
            text += f": {plain / cost.seconds:.1f}x faster than ngspice alone ({plain:.1f} s)"
        row(f"`verify`, {size} dense neurons", text)
        if size == 100:
            cost, _, text = verified(folder, "--method", "closed-loop")
            row(
                "the same with the loop closed",
                f"{text}: {cost.seconds / plain:.2f}x the time of ngspice alone",
            )
        if size == 200:
            magnitudes = np.abs(dense(size).model.weights)
            name = "R{}_{}".format(
                *np.unravel_index(magnitudes.argsort(axis=None)[size**2 // 2], magnitudes.shape)
            )
            (folder / "bad.cir").write_text(
                with_fault((folder / "deck.cir").read_text(), name, "1% off", 1.05)
            )
            findings = verified(folder, "--netlist", "bad.cir")[1]["findings"]
            row(f"its median resistor, {name}, 5% off", "; ".join(finding["message"] for finding in findings))
    inputs.cities(folder, 30, seed=0)
    (folder / "design.toml").write_text('[problem]\nkind = "tsp"\ncities = "cities.csv"\n')
    row("`verify`, 30 cities (900 neurons)", verified(folder)[2])


def writing(folder):
    inputs.write_design(folder, design := dense(317))
    ours = seconds(lambda: (folder / "ours.cir").write_text(hv.netlist(design).text), repeats=3)
    row(
        "writing 100,000 resistors",
        f"{ours:.2f} s: {seconds(bare.pyspice, folder) / ours:.0f}x faster than PySpice",
    )


def stiff_and_wired(folder):
    fast_poles = {"amplifier_bandwidth": 1000 / (2 * np.pi * 1e-6)}
    cases = [
        (f"{size} neurons with poles 1000x faster", dense(size, **fast_poles), 5) for size in (16, 32, 64)
    ]
    for case, design, repeats in [*cases, ("32 neurons with wires", dense(32, wire_resistance=2), 1)]:
        ode, spice = (seconds(hv.simulate, design, engine, repeats=repeats) for engine in ("ode", "ngspice"))
        row(f"ODE, {case}", f"{ode:.3f} s: {spice / ode:,.1f}x faster than ngspice")
    hv.save(dense(128, wire_resistance=2, wire_capacitance=1e-16), folder / "design.toml")
    cost = measure(COMMAND, "simulate", folder / "design.toml")
    row("ODE, 128 neurons with wires", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    print("| Case | Result |\n|---|---|")
    with TemporaryDirectory() as scratch:
        for part in small_verify, large_verify, writing, stiff_and_wired:
            part(Path(scratch))
