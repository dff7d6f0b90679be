"""Every read of a stored audit. It answers in rows and numbers, and `presenting` puts those into words."""
