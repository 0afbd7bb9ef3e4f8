"""Runge-Kutta pairs of orders 5 and 4, as data for the one stepper.

Without fast states it is Tsitouras's (Comput. Math. Appl. 62, 2011). With them it is ARK5(4)8L[2]SA2 (Kennedy
and Carpenter, Appl. Numer. Math. 136, 2019), which adds an L-stable implicit half at nearly twice the cost.
"""

from typing import NamedTuple

import numpy as np

from hopfield_vlsi.core.arrays import Array

ORDER = 5
MOST_STAGES = 8


class Tableau(NamedTuple):
    """A step of S stages takes the rates 0 to S: at its start, at the `nodes` within it, and at its result.

    ``weights[half, s]`` weighs the rates before point s: half 0 for slow states, and half 1, with `diagonal`,
    for fast ones. `error` weighs all the rates.
    """

    weights: Array
    diagonal: float
    nodes: Array
    error: Array


def _tableau(explicit: list, implicit: list, diagonal: float, error: list) -> Tableau:
    weights = np.zeros((2, len(error), len(error)))
    for half, rows in enumerate((explicit, implicit)):
        for point, row in enumerate(rows, start=1):
            weights[half, point, :point] = row
    nodes = np.sum(weights[0], axis=1).round(8)
    return Tableau(np.array(weights, np.float32), diagonal, nodes, np.array(error, np.float32))


_TSITOURAS = [
    [0.1610000000],
    [-0.0084806555, 0.3354806555],
    [2.8971530571, -6.3594484900, 4.3622954329],
    [5.3258648284, -11.7488835641, 7.4955393429, -0.0924950664],
    [5.8614554429, -12.9209693178, 8.1593678986, -0.0715849733, -0.0282690504],
    [0.0964607668, 0.0100000000, 0.4798896504, 1.3790085741, -3.2900695154, 2.3247105241],
]
_TSITOURAS_ERROR = [
    0.0017800111,
    0.0008164345,
    -0.0078808780,
    0.1447110072,
    -0.5823571655,
    0.4580821059,
    -0.0151515152,
]
_SOLUTION = [0, 0, 0.1736625357, 0.2547916626, 0.2419017685, 0.3074048583, -0.1999830473, 0.2222222222]
_EMBEDDED = [0, 0, 0.0627242170, 0.2552331571, 0.2390275492, 0.3990795221, -0.1431572513, 0.1870928059]
_EXPLICIT = [
    [0.4444444444],
    [0.1111111111, 0.6476030139],
    [0.0918298666, 0.0354485675, -0.0120089996],
    [-0.3425235452, -0.2676778594, 0.1105689418, 0.8563895912],
    [-0.0097722829, 0.2107086540, 0.0759241209, 0.2076551860, 0.2354843220],
    [0.4668637068, 1.2903598801, 0.3784059688, -0.5634558403, -0.2883238346, -0.3288498808],
    [0.6143967163, 0.6143967163, 0.3174778011, -0.7121520624, 0.1149870802, 0.0913903158, -0.0404965671],
    _SOLUTION,
]
_IMPLICIT = [
    [0.2222222222],
    [0.2682459514, 0.2682459514],
    [-0.0579455922, -0.0579455922, 0.0089383968],
    [-0.0433052877, -0.0433052877, -0.0340138911, 0.2551593727],
    [0.1317959902, 0.1317959902, -0.0323767263, 0.1238547443, 0.1427077793],
    [0.3093228210, 0.3093228210, -0.6829199272, -0.0588227561, -0.0413086138, 0.8971834330],
    _SOLUTION[:-1],
    _SOLUTION,
]


EXPLICIT = _tableau(_TSITOURAS, _TSITOURAS, 0.0, _TSITOURAS_ERROR)
# This pair reports about a third of the error that the other does for a result as good.
ADDITIVE = _tableau(_EXPLICIT, _IMPLICIT, 2 / 9, [*3 * np.subtract(_SOLUTION, _EMBEDDED), 0])
