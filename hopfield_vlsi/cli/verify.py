"""The ``verify`` command."""

from pathlib import Path
from typing import Literal

from hopfield_vlsi.cli.progress import progress
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Chip, Output, Seed, check_outputs, check_suffix
from hopfield_vlsi.errors import HopfieldError, InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.output import note_input, write_text
from hopfield_vlsi.files.results import WAVEFORM_SUFFIXES, save_waveforms
from hopfield_vlsi.verification import verify as verification
from hopfield_vlsi.verification.result import Verification
from hopfield_vlsi.verification.suite import run_suite


def verify(
    *designs: Path,
    junit: Path | None = None,
    netlist: Path | None = None,
    method: Literal["auto", "closed-loop", "open-loop"] = "auto",
    strict: bool = False,
    model_only: bool = False,
    waveforms: Path | None = None,
    save_netlist: Path | None = None,
    chip: Chip = 0,
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Check that ngspice matches the ODE and that the chip works.

    Parameters
    ----------
    designs
        One design file, or several; the exit status is then the worst of theirs.
    junit
        Write JUnit XML, one test case for each design.
    netlist
        Check this edited deck instead of a freshly written one.
    method
        Large circuits are run with the loop open unless you say otherwise.
    strict
        Also fail a chip that does not settle, misses the optimum, or differs from the ideal design's answer.
    model_only
        Let the verdict be the check of SPICE against the model alone.
    waveforms
        Write both engines' waveforms, in volts, to a .csv or .npz file.
    save_netlist
        Write the deck that was checked.
    """
    check_suffix(waveforms, *WAVEFORM_SUFFIXES)
    if netlist:
        note_input(netlist)
    check_outputs(junit, waveforms, save_netlist, output.figure, output.report)
    if not designs:
        raise InputError("name a design file to verify")
    if len(designs) > 1 and (netlist or waveforms or save_netlist or output.figure):
        raise InputError("--netlist, --waveforms, --save-netlist and --figure take one design at a time")

    def check(path: Path) -> Verification:
        return verification.verify(
            load(path), netlist, seed=seed, chip=chip, method=method, strict=strict, model_only=model_only
        )

    with progress("verifying") as report:
        suite = run_suite(designs, check, report)
    if junit:
        write_text(junit, suite.junit())
    if len(designs) > 1:
        output.emit(suite, seed)
        return suite.exit_status
    result = suite.cases[0].outcome
    if isinstance(result, HopfieldError):
        raise result
    if waveforms:
        save_waveforms(waveforms, result.spice, result.ode, seed)
    if save_netlist:
        write_text(save_netlist, result.deck)
    return output.emit(result, seed)
