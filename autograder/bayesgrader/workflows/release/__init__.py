"""Release assignments: choose the source, plan every change, then commit them all at once."""
