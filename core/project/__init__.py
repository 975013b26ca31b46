"""The project folder: classes, sessions, settings and models."""
