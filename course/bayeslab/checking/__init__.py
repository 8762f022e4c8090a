"""The two halves of a check: the runner that calls an answer, and the scorer of its results."""
