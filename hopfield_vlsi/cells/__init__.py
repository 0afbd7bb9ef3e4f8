"""The kinds of amplifier and synapse that a chip can be made of."""
