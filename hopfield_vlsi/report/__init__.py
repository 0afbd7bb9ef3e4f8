"""Figures and the sign-off page."""
