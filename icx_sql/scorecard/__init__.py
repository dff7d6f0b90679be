"""Fit the verdict's models: of the outcome, and of who is in each group. Python fits them, and SQL applies them."""
