"""An object's pixels in one frame, as finding hands them to tracking."""
