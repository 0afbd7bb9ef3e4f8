"""The travelling salesman on a Hopfield network: neuron ``city * n + step`` is on if the city is visited then."""

from hopfield_vlsi.problems.tsp.problem import TSP, Tour

__all__ = ["TSP", "Tour"]
