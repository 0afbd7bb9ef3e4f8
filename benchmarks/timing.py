"""Every command and its Python call, on small, usual and ten times larger inputs, beside a bare script.

`python timing.py [COMMAND ...] [--seed N]`. A command is timed as a fresh process, start-up included, and so
is its peer. A Python call is timed in a process that has already made it once on the small input.
"""

import argparse
import os
import secrets
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
from measure import COMMAND, measure

BARE = Path(__file__).with_name("bare.py")
NEURONS = 16, 100, 316  # the last has ten times the synapses
# Each input's writer, what its size counts, and the sizes.
DENSE = inputs.network, "neurons", NEURONS
CHIPS = inputs.mismatched, "neurons", NEURONS
FEW_CHIPS = inputs.mismatched, "neurons", (8, 16, 50)
NEURON = inputs.neuron, "neuron", (1,)
CITIES = inputs.cities, "cities", (10, 24, 52)
GRAPH = inputs.graph, "nodes", (20, 200, 2000)
MATRIX = inputs.quadratic, "variables", NEURONS
PIXELS = inputs.patterns, "pixels", NEURONS
BITS = inputs.converter, "bits", (3, 4, 8)
PROGRAM = inputs.program, "variables", (2, 10, 32)
# Command line, Python call, input, and the bare script's job.
CASES = [
    ("netlist design.toml", "hv.netlist(design()).text", DENSE, "pyspice"),
    ("simulate design.toml", "hv.simulate(design())", DENSE, "integrate"),
    ("verify design.toml", "hv.verify(design()).summary()", DENSE, "verify"),
    ("signoff design.toml", "hv.signoff(design()).summary()", DENSE, None),
    ("audit design.toml deck.cir", "hv.audit(design(), 'deck.cir')", DENSE, "ngspice"),
    ("yield design.toml --replay 0", "hv.estimate_yield(design(), 1000, replay=0)", CHIPS, "chips"),
    ("sweep design.toml gain=2,5,10", "hv.sweep(design(), {'gain': [2, 5, 10]})", CHIPS, None),
    ("budget design.toml", "hv.budget(design())", FEW_CHIPS, None),
    ("characterize design.toml", "hv.characterize(design())", NEURON, None),
    ("tsp cities.csv", "hv.solve(hv.read_tsp('cities.csv'), trials=16).best", CITIES, None),
    ("maxcut graph.txt", "hv.solve(hv.MaxCut(hv.read_graph('graph.txt')), trials=32).best", GRAPH, "anneal"),
    ("qubo q.csv", "hv.solve(hv.Qubo(hv.read_matrix('q.csv')), trials=32).best", MATRIX, None),
    ("recall patterns.npy --layout rows", "hv.recall(hv.Memory(np.load('patterns.npy')))", PIXELS, None),
    ("adc --bits {size}", "hv.transfer_curve(hv.ADC({size}))", BITS, None),
    ("lp lp.csv", "hv.solve(program(), 'ode').best", PROGRAM, "linprog"),
]
CLOSED_LOOP_LIMIT = 100  # neurons; beyond it a plain ngspice run takes many minutes
CALL = """
import os, time, numpy as np, hopfield_vlsi as hv
def design():
    return hv.load('design.toml')
def program():
    table = np.loadtxt('lp.csv', delimiter=',')
    return hv.LinearProgram(table[0, :-1], table[1:, :-1], table[1:, -1])
os.chdir({warm!r}); {first}
os.chdir({folder!r}); started = time.perf_counter(); {call}
print(time.perf_counter() - started)
"""


def time_case(case, seed, scratch):
    line, call, (write, unit, sizes), peer = case

    def prepared(size):
        folder = Path(scratch, secrets.token_hex(4))
        folder.mkdir()
        write(folder, size, next(seed))
        return folder

    def filled(text, size):
        return text.replace("{size}", str(size))

    warm = prepared(sizes[0])
    for size in sizes:
        folder = prepared(size)
        repeats = 1 if write is inputs.neuron else 2  # the first run may compile a kernel
        command = measure(COMMAND, *filled(line, size).split(), "--json", folder=folder, repeats=repeats)
        same = prepared(size) if write is inputs.neuron else folder  # a model would be found in the cache
        script = CALL.format(
            warm=str(warm), first=filled(call, sizes[0]), folder=str(same), call=filled(call, size)
        )
        python = float(measure(sys.executable, "-c", script).output.split()[-1])
        beside = ""
        if peer and (size <= CLOSED_LOOP_LIMIT or peer not in ("verify", "ngspice")):
            seconds = measure(sys.executable, BARE, peer, folder).seconds
            beside = f"{peer}: {seconds:.2f} ({seconds / command.seconds:.2g}x)"
        cells = f"`{line.split()[0]}`", f"{size} {unit}", f"{command.seconds:.2f}", f"{python:.3f}"
        print("|", " | ".join([*cells, f"{command.megabytes:.0f}", beside]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    asked = parser.parse_args()
    seeds = iter(range(asked.seed, sys.maxsize))
    print(f"Seed {asked.seed}; `--help` takes {measure(COMMAND, '--help', repeats=3).seconds:.2f} s.\n")
    print(
        "| Command | Input | Command, s | Python, s | Peak MB | Bare script, s (over ours) |"
        + "\n"
        + "|---" * 6
        + "|"
    )
    with TemporaryDirectory() as scratch:
        os.environ["HOPFIELD_CACHE"] = str(Path(scratch, "cache"))
        for case in CASES:
            if not asked.commands or case[0].split()[0] in asked.commands:
                time_case(case, seeds, scratch)


if __name__ == "__main__":
    main()
