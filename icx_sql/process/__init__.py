"""The command as a process: its exit statuses and streams. This loads before anything that could fail to."""
