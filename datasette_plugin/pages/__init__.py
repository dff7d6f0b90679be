"""One function for each page. Each takes a `Visit`."""
