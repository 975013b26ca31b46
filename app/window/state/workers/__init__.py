"""The threads behind the live view. No Qt."""
