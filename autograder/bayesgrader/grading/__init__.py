"""Grade a directory of submitted files, and save the scores in the gradebook."""
