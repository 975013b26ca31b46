"""Pictures of a frame with editable boxes on them, for the live view and the review."""
