"""The ``netlist`` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hopfield_vlsi.cli.shared import DesignPath, Json, Output, Seed, check_outputs
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.files.results import save_parts
from hopfield_vlsi.pages.page import Section


def netlist(
    design: DesignPath,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    subckt: bool = False,
    parts: Path | None = None,
    chip: int | None = None,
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
    chip
        Which chip, where the hardware has mismatch or faults. By default the deck is chip 0's, and the
        parts are listed and counted at their nominal values.
    """
    run = Run(load(design), seed, chip or 0)
    path = output or Path(design.stem + ".cir")
    printed = str(path) == "-"
    if printed and json:
        raise InputError("-o - and --json both take standard output; name a file to write")
    check_outputs(None if printed else path, parts)
    made = run.nominally_listed if chip is None else run.netlist
    deck = made.subcircuit() if subckt else made.text
    if parts:
        save_parts(parts, made.parts())
    if printed:
        print(deck, end="")
        return
    write_text(path, deck)
    counts, build = made.part_count(), run.chip
    summary = {"path": str(path), "parts": counts, "scales": build.scales.summary(), "notes": build.notes}
    nominal = bool(parts) and chip is None and run.chip.circuit is not build.nominal
    also = Section(notes=[f"{parts} has the nominal values; --chip 0 lists the deck's own"] * nominal)
    Output(json=json).emit(made, seed, summary, also, title=f"Wrote {path}")
