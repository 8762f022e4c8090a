"""Execute a notebook with IPython in another process, and score its exercises.

`bayeslab verify` and the grader share this package. They differ in how the process is started, and
in whether there are hidden test cases.
"""
