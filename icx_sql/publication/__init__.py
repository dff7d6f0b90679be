"""A whole plan as the steps that store its results: in a run, in a script or in a dbt project."""
