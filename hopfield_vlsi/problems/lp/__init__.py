"""Linear programming on Tank and Hopfield's circuit."""

from hopfield_vlsi.problems.lp.problem import LinearProgram, Optimum

__all__ = ["LinearProgram", "Optimum"]
