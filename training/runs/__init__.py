"""One run of a recipe: the trainer, the folder that lets it resume, and how long it will take."""
