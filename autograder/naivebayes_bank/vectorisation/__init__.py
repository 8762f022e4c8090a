"""Lesson 07: Vectorisation."""
