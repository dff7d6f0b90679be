"""From a spec and a list of columns to named SQL statements. Nothing here reads or writes data."""
