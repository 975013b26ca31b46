"""Finding, following and locating objects."""
