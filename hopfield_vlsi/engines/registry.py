"""Every engine by name. Listing them loads none."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.engines.engine import CircuitEngine, Engine
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.reference import Ngspice, Ode
from hopfield_vlsi.errors import UnsupportedError, unknown
lazy from hopfield_vlsi.digital import engines as digital


@dataclass(frozen=True)
class Digital(Engine):
    """A recurrent network of the reference library. It has no circuit, and refuses a design's hardware."""

    name: str
    batched = True

    def run_trials(self, design: Design, trials: range, seed: int = 0) -> Outcomes:
        ends = digital.run(self.name, design, trials.stop, seed)
        return Outcomes(*(each[trials.start :] for each in (ends.outputs, ends.status, ends.time)))


_CIRCUIT: tuple[CircuitEngine, ...] = Fast(), Ode(), Ngspice()
CIRCUIT_ENGINES = frozendict({engine.name: engine for engine in _CIRCUIT})
DIGITAL_ENGINES = frozendict(
    (name, Digital(name))
    for name in ("discrete", "boltzmann", "gaussian", "cauchy", "aihara", "nozawa", "inoue", "tcnn")
)
ENGINES = frozendict[str, Engine]({**CIRCUIT_ENGINES, **DIGITAL_ENGINES})


def named[E: Engine](name: str, among: Mapping[str, E]) -> E:
    if name not in among:
        raise unknown("engine", name, among)
    return among[name]


def chosen[E: Engine](design: Design, name: str, among: Mapping[str, E]) -> E:
    """Return the engine of that name or, if it lacks a feature of the design, the one that stands in."""
    engine = named(name, among)
    if not (lacking := engine.lacks(design)):
        return engine
    if not (isinstance(engine, CircuitEngine) and engine.stand_in):
        raise UnsupportedError(f"the {name} engine has no {', '.join(lacking)}; choose another engine")
    return chosen(design, engine.stand_in, among)


def handover(design: Design, name: str) -> list[str]:
    """Say so, if another engine runs the design in place of the one that is named."""
    if (engine := chosen(design, name, ENGINES)).name == name:
        return []
    return [f"the {name} engine has no {', '.join(ENGINES[name].lacks(design))}, so {engine.name} stands in"]


def announced[E: Engine](design: Design, name: str, among: Mapping[str, E]) -> E:
    """As `chosen`, with any handover in the log, for a call whose result has no notes."""
    engine = chosen(design, name, among)
    for note in handover(design, name):
        logging.getLogger("hopfield_vlsi").warning(note)
    return engine
