"""Lesson 11: Project."""
