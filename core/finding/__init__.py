"""What is an object, and what is only the room."""
