"""Lesson 04: Gaussian Naive Bayes by maximum likelihood."""
