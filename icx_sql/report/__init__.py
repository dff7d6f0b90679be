"""An audit as a whole, from all its findings: the summary for a terminal, and the report that is filed."""
