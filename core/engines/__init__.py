"""Running a model fast."""
