"""The main window's parts: the toolbar, the panels, the notice and what the views show."""
