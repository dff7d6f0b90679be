"""The command as a process: its exit statuses and streams. It imports no library, so it always loads."""
