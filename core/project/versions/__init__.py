"""The model versions that a project holds."""
