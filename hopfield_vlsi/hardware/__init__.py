"""From weights to parts, and from nominal parts to a chip."""
