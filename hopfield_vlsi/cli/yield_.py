"""The ``yield`` command."""

from pathlib import Path

from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, DesignPath, Output
from hopfield_vlsi.cli.studies import DEFAULT_STUDY, Study, share
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.studies.yields import DEFAULT_CHIPS, estimate_yield


def yield_(
    design: DesignPath,
    *,
    chips: int = DEFAULT_CHIPS,
    replay: int | None = None,
    target: str | None = None,
    netlists: Path | None = None,
    study: Study = DEFAULT_STUDY,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Estimate the share of chips that work.

    Parameters
    ----------
    chips
        How many to draw.
    replay
        How many of the worst and of random chips to check in ngspice; 0 for none. By default a few.
    target
        Exit with 0 if the whole interval meets this yield, 1 if none of it does, and 3 otherwise.
    netlists
        Write the worst chips' decks, each with its worst case, into this folder.
    """
    loaded, wanted = load(design), None if target is None else share("target", target)
    with study.options("chips") as options:
        result = estimate_yield(loaded, chips, replay=replay, target=wanted, options=options)
    if netlists:
        for each in result.worst:
            write_text(netlists / f"chip{each['chip']}.cir", result.netlist(each["chip"], each["case"]).text)
    columns = result.estimate.columns()
    study.write(list(columns), [list(columns.values())])
    return output.emit(result, study.seed)
