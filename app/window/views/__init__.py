"""The pictures in the middle of the window, and the boxes on them."""
