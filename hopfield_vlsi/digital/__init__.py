"""Digital reference models."""
