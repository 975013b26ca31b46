"""What to train: recipes, their files, and a user's request."""
