"""The A/D converter's transfer curve, and the hysteresis that appears without a reset."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array, whole
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.engines.calls import run_trials, simulate
from hopfield_vlsi.engines.sections import on_engine
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Page, Picture, Section
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.studies.stimuli import stimulated
lazy from hopfield_vlsi.studies.figures import transfer_figure

MAX_POINTS = 16_384
UNSETTLED = -1
_LISTED = 64
_DWELL_TAUS, _EDGE = 20, 0.05


@dataclass(frozen=True, eq=False)
class TransferCurve(Result):
    """The `codes` for `inputs` in LSB with a reset before each conversion, or -1 where a run did not settle.

    `rising` and `falling` are the codes at the inputs `swept` up and back down with no reset, if asked for.
    """

    design: Design
    engine: str
    seed: int
    inputs: Array
    codes: Array
    swept: Array | None = None
    rising: Array | None = None
    falling: Array | None = None

    @property
    def wrong(self) -> Array:
        """The inputs whose code, with a reset, is not the nearest one."""
        return self.inputs[self.codes != np.round(self.inputs)]

    @property
    def hysteresis(self) -> int | None:
        """The most codes by which the two sweeps differ at one input."""
        return None if self.rising is None else int(np.abs(self.falling - self.rising).max())

    def summary(self) -> dict[str, Any]:
        fields = {key: value for key, value in vars(self).items() if key != "design"}
        return fields | {"wrong_inputs": self.wrong, "hysteresis": self.hysteresis}

    def page(self) -> Page:
        right = f"{len(self.inputs) - self.wrong.size} of {len(self.inputs)}"
        facts = {
            "inputs right": right,
            "codes": _listed(self.codes) + " (-1 did not settle)" * (UNSETTLED in self.codes),
            "wrong at": _listed(self.wrong) or None,
        }
        if self.rising is not None and self.falling is not None:
            facts["no reset, rising"] = _listed([code for code, _ in groupby(self.rising)])
            facts["no reset, falling"] = _listed([code for code, _ in groupby(self.falling[::-1])])
            facts["hysteresis"] = f"up to {self.hysteresis} LSB"
        picture = Picture(
            "The grey line is the ideal converter.",
            lambda: transfer_figure(self.inputs, self.codes, self.swept, self.rising, self.falling),
        )
        page = Page(
            "A/D converter",
            self.design.name,
            f"{right} inputs give the nearest code",
            [Section(facts=facts, picture=picture)],
            verdict="fail" if self.wrong.size else "pass",
            title=f"converter on {self.engine}",
        )
        return on_engine(page, self.design, self.engine, self.seed)


def transfer_curve(
    converter: ADC | Design,
    engine: str = "fast",
    points_per_code: int = 1,
    hysteresis: bool = True,
    seed: int = 0,
) -> TransferCurve:
    """Measure a converter's transfer curve, on inputs spread evenly over every code.

    Returns
    -------
    TransferCurve
        The `codes` against the `inputs` in LSB, and with `hysteresis` also `rising` and `falling`.

    Examples
    --------
    >>> hv.transfer_curve(hv.ADC(bits=2), "ode", hysteresis=False).codes
    array([0, 1, 2, 3])
    """
    design = Design.of(converter)
    adc = design.problem
    if not isinstance(adc, ADC):
        raise InputError('give an ADC, or a design whose [problem] has kind = "adc"')
    points = whole("points_per_code", points_per_code, least=1) * adc.levels
    if points > MAX_POINTS:
        raise InputError(
            f"the curve would have {points:,} points and the limit is {MAX_POINTS:,}; ask for fewer"
        )
    inputs = _spread(adc, points_per_code)
    runs = (run_trials(stimulated(design, adc.with_input(x)), engine, 1, seed) for x in inputs)
    codes = np.array([adc.codes(run.outputs[0]) if run.settled[0] else UNSETTLED for run in runs])
    if not hysteresis:
        return TransferCurve(design, engine, seed, inputs, codes)
    # Without a reset the bits flip at whole inputs, so an even number of points keeps clear of the ties.
    swept = _spread(adc, points_per_code + points_per_code % 2)
    rising, falling = np.split(_without_reset(design, adc, np.append(swept, swept[::-1]), engine, seed), 2)
    return TransferCurve(design, engine, seed, inputs, codes, swept, rising, falling[::-1])


def _spread(adc: ADC, points_per_code: int) -> Array:
    return (np.arange(points_per_code * adc.levels) + 0.5) / points_per_code - 0.5


def _without_reset(design: Design, adc: ADC, inputs: Array, engine: str, seed: int) -> Array:
    """Step through `inputs` in one run at full gain, and read the code at the end of each step."""
    dwell = _DWELL_TAUS * adc.network.tau[0]
    times = dwell * (np.arange(len(inputs))[:, None] + [_EDGE, 1.0])
    staircase = Schedule(times.ravel(), np.outer(np.repeat(inputs, 2), adc.places))
    run = Transient(initial=0.0, stop=times[-1, 1], bias=staircase)
    waves = simulate(replace(design, transient=run), engine, seed)
    return adc.codes(waves.v[np.searchsorted(waves.t, times[:, 1], side="right") - 1])


def _listed(values: Any) -> str:
    return " ".join(f"{value:g}" for value in values[:_LISTED]) + " ..." * (len(values) > _LISTED)
