"""Run a plan on an engine: an audit, a rerun of a stored one, or the look at a table that `init` takes."""
