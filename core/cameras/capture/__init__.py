"""Choosing a camera by its name, and keeping its frames coming."""
