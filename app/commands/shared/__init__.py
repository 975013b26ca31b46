"""The options and the output that several commands have in common."""
