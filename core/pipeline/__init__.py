"""One step from a frame to named objects, and what is made of its results."""
