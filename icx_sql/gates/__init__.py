"""Conditions on results, such as `verdict = worse`, that fail a pipeline."""
