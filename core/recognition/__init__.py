"""Naming tracked objects over time."""
