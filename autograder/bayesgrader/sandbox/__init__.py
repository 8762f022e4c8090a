"""Run students' code in restricted processes that hold no solution or expected value."""
