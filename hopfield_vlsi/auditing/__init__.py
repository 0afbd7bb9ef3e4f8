"""Comparing a netlist drawn elsewhere with the intended design."""
