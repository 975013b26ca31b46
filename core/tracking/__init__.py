"""Keeping an id on each object, and a drawn box on its own."""
