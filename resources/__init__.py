"""Files shipped with the app: recipes, icons, udev rules and the desktop entry."""
