"""The travelling salesman on a Hopfield network."""

from hopfield_vlsi.problems.tsp.problem import TSP, Tour

__all__ = ["TSP", "Tour"]
