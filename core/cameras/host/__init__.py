"""Running a driver in a child process, where it can hang or crash without harm."""
