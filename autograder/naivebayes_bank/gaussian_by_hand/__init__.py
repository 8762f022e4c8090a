"""Lesson 03: Gaussian Naive Bayes by hand."""
