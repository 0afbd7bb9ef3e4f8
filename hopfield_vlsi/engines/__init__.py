"""One entrance to every engine."""
