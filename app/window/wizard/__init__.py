"""The training wizard: data, recipe, noise, progress and results."""
