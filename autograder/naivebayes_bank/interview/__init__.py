"""Lesson 12: Interview drill."""
