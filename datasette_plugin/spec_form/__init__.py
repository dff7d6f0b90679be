"""The form that defines an audit: to and from a spec, and checked against the rows."""
