"""The frozen data, and the few helpers, that every other layer shares."""
