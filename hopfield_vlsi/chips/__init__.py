"""From a design to a chip, by ordered passes."""
