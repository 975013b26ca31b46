"""Scoring models on labelled samples, and reporting on it."""
