"""The ``signoff`` command."""

from hopfield_vlsi.cli.printing import show_facts
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Chip, DesignPath, Output, Seed
from hopfield_vlsi.files.design import load
from hopfield_vlsi.verification import signoff as figures
from hopfield_vlsi.verification.wording import signoff_facts


def signoff(design: DesignPath, *, chip: Chip = 0, seed: Seed = 0, output: Output = DEFAULT_OUTPUT) -> None:
    """Report stability, the bandwidth needed, settling time and power, without ngspice."""
    result = figures.signoff(load(design), seed, chip)

    def show() -> None:
        show_facts({"result": result.reading.describe()} | signoff_facts(result), result.bench.design.name)

    output.emit(result, seed, show)
