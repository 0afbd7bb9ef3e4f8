"""The ``budget`` command."""

from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, DesignPath, Output
from hopfield_vlsi.cli.studies import DEFAULT_STUDY, Study, share
from hopfield_vlsi.files.design import load
from hopfield_vlsi.studies import budgets
from hopfield_vlsi.studies.candidates import DEFAULT_KEYS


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
    rows = [(e.key.name, e.key.unit, result.together[e.key.name], e.value, e.fails_at) for e in result.limits]
    study.write(["key", "unit", "together", "singly", "fails_at"], rows)
    return output.emit(result, study.seed)
