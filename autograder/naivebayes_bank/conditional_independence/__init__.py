"""Lesson 02: Conditional independence."""
