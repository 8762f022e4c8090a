"""Build a Gradescope autograder, and run inside one."""
