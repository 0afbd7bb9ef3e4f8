"""Assertions for users' own pytest suites."""
