"""Real neurons: their circuits, their measurement in ngspice, and the model that stands in for them."""
