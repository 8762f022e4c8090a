"""Parse the file names of an LMS's download, and fill in its grade file.

`base.py` defines the interface that each LMS implements, and `registry.py` lists them.
"""
