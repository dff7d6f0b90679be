"""The lists of people that reviewers work through: filtered, ordered and paged in a snapshot."""
