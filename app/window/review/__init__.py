"""Looking through a project's samples, sessions and trash, and correcting them."""
