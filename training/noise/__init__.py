"""Eitel's noise augmentation: patterns of missing depth."""
