"""Lesson 05: Multinomial Naive Bayes."""
