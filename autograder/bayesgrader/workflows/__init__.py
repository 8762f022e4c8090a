"""One module for each task that a user starts. Only these combine the packages below them."""
