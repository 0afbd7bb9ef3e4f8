"""The ``verify`` command."""

from pathlib import Path
from typing import Literal

from hopfield_vlsi.cli.shared import (
    DEFAULT_OUTPUT,
    EXIT_STATUS,
    Chip,
    DesignPath,
    Output,
    Seed,
    Timeout,
    check_suffix,
    show_facts,
    show_table,
)
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.files.results import WAVEFORM_SUFFIXES, save_waveforms
from hopfield_vlsi.verification import verify as verification
from hopfield_vlsi.verification.result import Verification
from hopfield_vlsi.verification.wording import signoff_facts, three_answers, verification_facts


def verify(
    design: DesignPath,
    *,
    netlist: Path | None = None,
    method: Literal["auto", "closed-loop", "open-loop"] = "auto",
    strict: bool = False,
    waveforms: Path | None = None,
    save_netlist: Path | None = None,
    chip: Chip = 0,
    seed: Seed = 0,
    timeout: Timeout = None,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Check ngspice against the ODE, and give a verdict.

    Parameters
    ----------
    netlist
        Check this edited deck instead of a freshly written one.
    method
        Large circuits are run with the loop open unless you say otherwise.
    strict
        Also exit with 1 if the run does not settle, imperfections change the answer, or the answer is wrong.
    waveforms
        Write both engines' waveforms, in volts, to a .csv or .npz file.
    save_netlist
        Write the deck that was checked.
    """
    check_suffix(waveforms, *WAVEFORM_SUFFIXES)
    result = verification.verify(load(design), netlist, seed=seed, chip=chip, method=method, timeout=timeout)
    if waveforms:
        save_waveforms(waveforms, result.spice, result.ode, seed)
    if save_netlist:
        write_text(save_netlist, result.deck)
    output.emit(result, seed, lambda: show_verification(result))
    return EXIT_STATUS["fail" if strict and not result.works else result.verdict]


def show_verification(result: Verification) -> None:
    show_facts(three_answers(result), f"{result.design.name}: {result.verdict.upper()}")
    if result.findings:
        show_table([], [(finding.element, finding.message) for finding in result.findings], "\nFindings")
    show_facts(verification_facts(result), "\nThe check")
    show_facts(signoff_facts(result.signoff, result.signoff.lags), "\nThe circuit")
    for note in (*result.signoff.bench.scale_notes, *result.notes):
        print(note)
