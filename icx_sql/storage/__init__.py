"""What every reader of a stored audit needs: its record, its people, and the files beside its database."""
