"""Compute final grades, and write the feedback pages, reports and CSV files that show them."""
