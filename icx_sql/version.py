"""The versions that an audit records."""

VERSION = "0.1.0"

# The layout of the stored tables. `migrations.py` brings every earlier one up to it.
FORMAT_VERSION = 3
# In place of the format, while an audit's tables are being switched. Readers pass over such a row.
UNFINISHED = 0
