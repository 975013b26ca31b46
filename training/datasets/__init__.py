"""Labelled datasets in the layouts that people have, and adding them to a project."""
