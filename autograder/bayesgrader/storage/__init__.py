"""Read and write what a course stores: `gradebook.db`, `results.db` and `submitted/`."""
