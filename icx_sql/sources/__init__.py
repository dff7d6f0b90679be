"""From what the user has, a file or a table, to a relation whose columns are typed and matched to the spec."""
