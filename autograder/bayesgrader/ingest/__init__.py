"""Turn a download into files under `submitted/`, and keep every version under `received/`.

`pipeline.py` is the entry point. `classifier.py` finds each file's student and assignment, and
`versions.py` decides which files are graded.
"""
