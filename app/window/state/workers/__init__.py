"""The threads behind the live view and the model, without Qt."""
