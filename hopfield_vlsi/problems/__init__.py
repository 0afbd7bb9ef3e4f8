"""Problems that a network solves: how to build it, and how to read and score its answer."""
