"""The digital models by name, as the commands call them."""

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.digital.annealing import RecurrentNetwork, anneal
from hopfield_vlsi.digital.chaotic import (
    AiharaNetwork,
    InoueNetwork,
    NozawaNetwork,
    TransientlyChaoticNetwork,
)
from hopfield_vlsi.digital.stochastic import BoltzmannMachine, CauchyMachine, DiscreteNetwork, GaussianMachine
from hopfield_vlsi.errors import unknown

NETWORKS: dict[str, RecurrentNetwork] = {
    "discrete": DiscreteNetwork(),
    "boltzmann": BoltzmannMachine(),
    "gaussian": GaussianMachine(),
    "cauchy": CauchyMachine(),
    "aihara": AiharaNetwork(),
    "nozawa": NozawaNetwork(),
    "inoue": InoueNetwork(),
    "tcnn": TransientlyChaoticNetwork(),
}


def run(name: str, design: Design, trials: int, seed: int) -> Outcomes:
    """Run the named model with its parameters scaled from the instance."""
    if name not in NETWORKS:
        raise unknown("digital model", name, NETWORKS)
    return anneal(NETWORKS[name], design, trials, seed)
