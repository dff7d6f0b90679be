"""The command's exit statuses, signals and streams. It imports no library, so it can report one that fails to load."""
