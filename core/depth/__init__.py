"""Hole filling, geometry, and the encodings that turn depth into a picture."""
