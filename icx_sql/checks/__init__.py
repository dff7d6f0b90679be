"""Set new rows beside their nearest individuals in a stored audit. Nothing stored is changed."""
