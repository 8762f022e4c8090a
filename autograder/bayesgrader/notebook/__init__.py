"""Match a student's notebook to the instructor's."""
