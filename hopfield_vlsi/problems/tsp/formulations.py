"""Three ways to turn distances into a network and its run."""

import numpy as np

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.network import Network
from hopfield_vlsi.model.schedule import Schedule
from hopfield_vlsi.model.transient import Transient
from hopfield_vlsi.problems.tsp.weights import TourWeights

TAU = 1e-6


def annealed(distances: Array) -> tuple[Network, Transient]:
    weights = TourWeights(distances / distances.max(), row=1, column=1, own=0.4)
    network = Network(weights, bias=2.3, gain=5, tau=TAU, activation="logistic")
    start = -np.log(len(distances) - 1) / 5
    return network, Transient(start, gain=Schedule.geometric(1, 20, 100 * TAU), jitter=0.1)


FORMULATIONS = {"annealed": annealed}
