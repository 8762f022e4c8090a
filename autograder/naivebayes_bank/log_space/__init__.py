"""Lesson 06: Log space."""
