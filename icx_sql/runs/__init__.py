"""Run an audit's plan on an engine."""
