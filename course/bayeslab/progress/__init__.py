"""Record check results and quiz answers, and derive the status of each topic from them."""
