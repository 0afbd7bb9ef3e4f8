"""The ``signoff`` command."""

from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Chip, DesignPath, Output, Seed
from hopfield_vlsi.files.design import load
from hopfield_vlsi.verification import signoff as figures


def signoff(design: DesignPath, *, chip: Chip = 0, seed: Seed = 0, output: Output = DEFAULT_OUTPUT) -> int:
    """Report stability, the bandwidth needed, settling time and power, without ngspice."""
    return output.emit(figures.signoff(load(design), seed, chip), seed)
