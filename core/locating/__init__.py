"""Position and size, in the camera's coordinates or the user's."""
