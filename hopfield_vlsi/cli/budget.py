"""The ``budget`` command."""

from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, DesignPath, Output
from hopfield_vlsi.cli.studies import DEFAULT_STUDY, Study, share, show
from hopfield_vlsi.files.design import load
from hopfield_vlsi.studies import budgets
from hopfield_vlsi.studies.ladders import DEFAULT_KEYS
from hopfield_vlsi.studies.wording import budget_data, budget_wording
from hopfield_vlsi.verification.finding import EXIT_STATUS


def budget(
    design: DesignPath,
    *,
    target: str = "99%",
    keys: str = ", ".join(DEFAULT_KEYS),
    chips: int | None = None,
    study: Study = DEFAULT_STUDY,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Find the loosest tolerances that meet a target yield.

    Parameters
    ----------
    target
        The yield that the whole interval must meet.
    keys
        The tolerances to find, between commas. The rest of the hardware stays as it is written.
    chips
        How many to try each value on; by default enough for the target.
    """
    loaded, wanted = load(design), share("target", target)
    with study.options("chips") as options:
        result = budgets.budget(loaded, wanted, chips, keys=keys.replace(",", " ").split(), options=options)
    study.write(budget_data(result))
    output.emit(result, study.seed, lambda: show(budget_wording(result)))
    return EXIT_STATUS[result.verdict]
