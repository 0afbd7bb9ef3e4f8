"""Auditing synthetic dense networks: faults found, and CPU time against size. No other tool does this job."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hopfield_vlsi import Design, Network, Transient, netlist
from hopfield_vlsi.auditing.audit import audit
from hopfield_vlsi.spice.foreign import read_deck
from hopfield_vlsi.spice.listing import flatten

FILES = 20
PART = re.compile(r"^((?:R\d+_|Rleak|C|Ibias)\d+) (\S+ \S+) (\S+)$", re.MULTILINE)


def cpu_seconds(work):
    """Ours and ngspice's together."""
    start = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - start


def dense(size, random):
    network = Network(random.standard_normal((size, size)), random.standard_normal(size), gain=3)
    return Design(network, Transient(stop=1e-6))


def with_faults(text, random):
    """Put one to five parts 0.5% to 5% off, and return the text with their names."""
    parts = list(PART.finditer(text))
    chosen = [parts[k] for k in random.choice(len(parts), random.integers(1, 6), replace=False)]
    for part in chosen:
        factor = 1 + random.choice([-1, 1]) * 0.005 * 10 ** random.random()
        text = text.replace(part[0], f"{part[1]} {part[2]} {float(part[3]) * factor}")
    return text, {part[1].lower() for part in chosen}


def faults_row(size, path, random):
    planted = named = innocent = alarms = 0
    for _ in range(FILES):
        design = dense(size, random)
        path.write_text(healthy := str(netlist(design)))
        alarms += len(audit(design, path).findings)
        text, faults = with_faults(healthy, random)
        path.write_text(text)
        blamed = {finding.element for finding in audit(design, path).findings}
        planted, named, innocent = (
            planted + len(faults),
            named + len(faults & blamed),
            innocent + len(blamed - faults),
        )
    return f"| {size} | {named} of {planted} | {innocent} | {alarms} in {FILES} files |"


def time_row(size, path, random):
    design = dense(size, random)
    path.write_text(str(netlist(design)))
    deck = read_deck(path)
    listing, whole = cpu_seconds(lambda: flatten(deck)), cpu_seconds(lambda: audit(design, path))
    return f"| {size**2:,} | {listing:.2f} | {whole:.2f} | {1e6 * whole / size**2:.0f} |"


def main():
    random = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        path = Path(folder, "chip.cir")
        print("| Neurons | Faults named | Innocent parts blamed | Findings when healthy |\n|---|---|---|---|")
        for size in 16, 64:
            print(faults_row(size, path, random))
        print("\n| Synapses | Flattening, CPU s | Audit, CPU s | Microseconds a synapse |\n|---|---|---|---|")
        for size in 112, 158, 224, 317:
            print(time_row(size, path, random))


if __name__ == "__main__":
    main()
