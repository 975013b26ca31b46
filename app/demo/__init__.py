"""The demo's ready-taught project, which the commands and the window both open."""
