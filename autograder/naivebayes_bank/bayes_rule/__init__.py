"""Lesson 01: Bayes' rule."""
