"""Naive Bayes estimators with scikit-learn's interface. Start reading at `base.py`.

In internal docstrings, shapes use n for the number of rows, d for features, k for classes, b for
the rows of one block and m for the categories of one feature.
"""
