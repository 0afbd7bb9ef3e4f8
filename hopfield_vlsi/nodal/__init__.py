"""State equations of a circuit, derived from its parts."""
