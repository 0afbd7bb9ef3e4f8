"""The ``sweep`` command."""

from collections.abc import Iterable
from typing import Annotated

from cyclopts import Parameter

from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, DesignPath, Output
from hopfield_vlsi.cli.studies import DEFAULT_STUDY, Study, share
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.studies import sweeps
from hopfield_vlsi.studies.yields import DEFAULT_CHIPS


def sweep(
    design: DesignPath,
    /,
    *axes: str,
    corner: Annotated[tuple[str, ...], Parameter(json_list=False)] = (),
    chips: int = DEFAULT_CHIPS,
    target: str | None = None,
    study: Study = DEFAULT_STUDY,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Vary design values, or corners.

    Parameters
    ----------
    axes
        Each is KEY=VALUES: `gain=2,5,10`, `bits=2:8`, `offset_sigma=1mV:10mV:4:log` or `tau=0.5x,2x`.
    corner
        A named set of values, as `hot:temperature=125,resistor_shift=10%`. Repeat it for each corner.
    chips
        How many to draw at each point.
    target
        Exit with 0 if every point meets this yield, 1 if one misses it, and 3 if that is uncertain.
    """
    loaded, wanted = load(design), None if target is None else share("target", target)
    named = _pairs(
        (text if ":" in text or "=" in text else f"{text}:" for text in corner), ":", "hot:temperature=125"
    )
    corners = {
        name: _pairs(filter(str.strip, text.split(",")), "=", "temperature=125")
        for name, text in named.items()
    }
    values = _pairs(axes, "=", "gain=2,5,10")
    with study.options("chips") as options:
        result = sweeps.sweep(loaded, values, chips, corners=corners, target=wanted, options=options)
    rows = [
        result.values(p) | p.estimate.columns() | {"nominal": p.nominal, "settling_time": p.settling_time}
        for p in result.points
    ]
    study.write(list(rows[0]), [list(row.values()) for row in rows])
    return output.emit(result, study.seed)


def _pairs(texts: Iterable[str], separator: str, example: str) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, found, rest = (part.strip() for part in text.partition(separator))
        if not (name and found):
            raise InputError(f"cannot read {text!r}; write it like {example}, in quotes if it has spaces")
        if name in pairs:
            raise InputError(f"{name} is given twice; give it once")
        pairs[name] = rest
    return pairs
