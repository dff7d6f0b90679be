"""Copy audits into SQLite, which is all that Datasette reads."""
