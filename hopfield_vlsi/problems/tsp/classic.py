"""Two published networks, to compare the annealed circuit with. Both minimise Hopfield and Tank's energy::

E = A/2 sum_X sum_{i != j} v[X,i] v[X,j] + B/2 sum_i sum_{X != Y} v[X,i] v[Y,i]
    + C/2 (sum v - n')^2 + D sum_{X,Y,i} d[X,Y] v[X,i] v[Y,i+1]
"""

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.problems.tsp.weights import TourWeights


def hopfield_tank(distances: Array, tau: float) -> tuple[Network, Transient]:
    """Hopfield and Tank (1985), with their parameters: A = B = D = 500, C = 200, u0 = 0.02, n' = 1.5 n.

    They chose them for the unit square, so distances that exceed its diagonal are scaled down to it.
    """
    n, u0 = len(distances), 0.02
    weights = _weights(500 * distances / max(1, distances.max() / np.sqrt(2)), a=500, b=500, c=200)
    network = Network(weights, bias=200 * 1.5 * n, gain=2 / u0, tau=tau, activation="logistic")
    # At these gains every neuron is decided within a twentieth of tau.
    return network, Transient(initial=-u0 / 2 * np.log(n - 1), stop=tau / 2, jitter=0.2)


def talavan_yanez(distances: Array, tau: float) -> tuple[Network, Transient]:
    """Talavan and Yanez (2002): no leak, D = 1/dmax, B = 3 + C, A = B - dmin/dmax, n' = n + 3/C.

    These make every invalid corner unstable, for any positive C.
    """
    n, c = len(distances), 0.1
    costs = distances / (distances.max() or 1.0)
    weights = _weights(costs, a=3 + c - costs[~np.eye(n, dtype=bool)].min(), b=3 + c, c=c)
    network = Network(weights, bias=c * n + 3, gain=4, tau=tau, leak=0, activation="logistic")
    # From further out, the random start chooses the tour before the distances can.
    return network, Transient(jitter=1e-4)


def _weights(costs: Array, a: float, b: float, c: float) -> TourWeights:
    same_city = np.full(len(costs), -float(a))
    same_city[0] = b  # A neuron does not inhibit itself, so its share of the column's sum is given back.
    return TourWeights(costs, same_city, column=b, total=c)
