"""Datasets, noise, training stages, evaluation and background jobs. No Qt."""
