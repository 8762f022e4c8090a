"""Lesson 08: A complete classifier."""
