"""The ``netlist`` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hopfield_vlsi.cli.printing import show_facts
from hopfield_vlsi.cli.shared import Chip, DesignPath, Json, Seed, check_outputs
from hopfield_vlsi.engines.bench import Bench
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.files.results import save_parts, to_json


def netlist(
    design: DesignPath,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    subckt: bool = False,
    parts: Path | None = None,
    chip: Chip = 0,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write a design's SPICE netlist.

    Parameters
    ----------
    output
        The file to write; by default the design's name with .cir, here. With - the deck is printed.
    subckt
        Write the network as a .subckt for your own test bench, with no analysis.
    parts
        Also write the parts list, as CSV.
    """
    bench = Bench(load(design), seed, chip)
    path = output or Path(design.stem + ".cir")
    printed = str(path) == "-"
    if printed and json:
        raise InputError("-o - and --json both take standard output; name a file to write")
    check_outputs(None if printed else path, parts)
    deck = bench.netlist.subcircuit() if subckt else bench.netlist.text
    if parts:
        save_parts(parts, bench.netlist.parts())
    if printed:
        print(deck, end="")
        return
    write_text(path, deck)
    counts, build = bench.circuit.part_count(), bench.build
    if json:
        summary = {"path": str(path), "parts": counts, "scales": build.scales.summary(), "notes": build.notes}
        print(to_json(summary, seed))
        return
    show_facts({kind.replace("_", " "): count or None for kind, count in counts.items()}, f"Wrote {path}")
    for note in bench.netlist.notes:
        print(note)
