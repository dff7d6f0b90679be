"""The versions that an audit records."""

VERSION = "0.1.0"

# The layout of the stored tables. Raising it needs a migration from every earlier value.
FORMAT_VERSION = 3
