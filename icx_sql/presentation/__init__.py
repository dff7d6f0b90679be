"""Stored results as sentences, terminal text and HTML."""
