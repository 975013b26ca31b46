"""The theme, widgets and background tasks that every screen is built from."""
