"""Draft a spec for a table, with the reason for each choice."""
