"""Lesson 10: Variants."""
