"""Moodle: its downloads, and the grading worksheet of one assignment."""
