"""The Naive Bayes course's exercises and written questions: a directory for each topic.

Students' code cannot read this package. `bank.toml` holds its settings.
"""
