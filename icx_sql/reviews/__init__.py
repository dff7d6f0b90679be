"""What reviewers decided about cases, kept across reruns of an audit."""
