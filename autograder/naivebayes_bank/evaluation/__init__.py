"""Lesson 09: Evaluation."""
