"""The fast engine: many trials or chips at once."""
