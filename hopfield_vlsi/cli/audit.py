"""The ``audit`` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hopfield_vlsi.auditing import audit as auditing
from hopfield_vlsi.auditing.extraction import extract
from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Chip, Output, Seed, check_suffix
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.saving import save


def audit(
    design: Path,
    netlist: Path | None = None,
    /,
    *,
    nodes: str | None = None,
    save_design: Annotated[Path | None, Parameter(alias="-o")] = None,
    tolerance: float = Tolerances.parts,
    curve_tolerance: float = Tolerances.curve,
    parasitic_tolerance: float = Tolerances.parasitic,
    chip: Chip = 0,
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Say whether a netlist drawn elsewhere is the intended network.

    Parameters
    ----------
    design
        The design file (TOML). Give a netlist alone to extract its design.
    netlist
        The SPICE netlist.
    nodes
        The neurons' input nodes: a pattern such as 'sum{i}', or a map file.
    save_design
        With a netlist alone, where to write its design. By default NAME-extracted.toml, if there is none yet.
    tolerance
        The share by which a part may be off.
    curve_tolerance
        The share by which table and transistor amplifiers may all miss their law.
    parasitic_tolerance
        The share that parasitic capacitors may add to a node.
    """
    if netlist is None:
        return _extract(design, nodes, save_design, output)
    if save_design:
        raise InputError("--save-design writes the design of a netlist given alone; leave out the design")
    tolerances = Tolerances(tolerance, curve_tolerance, parasitic_tolerance)
    result = auditing.audit(load(design), netlist, nodes, tolerances=tolerances, seed=seed, chip=chip)
    return output.emit(result, seed)


def _extract(netlist: Path, nodes: str | None, asked: Path | None, output: Output) -> int:
    if netlist.suffix.lower() == ".toml":
        raise InputError(f"{netlist} is a design; give the netlist after it")
    check_suffix(asked, ".toml")
    path = asked or Path(f"{netlist.stem}-extracted.toml")
    if not asked and path.exists():
        raise InputError(f"{path} exists already; name the file to write with -o")
    result = extract(netlist, nodes)
    save(result.design, path)
    return output.emit(result, None, result.summary() | {"path": str(path)}, title=f"wrote {path}")
