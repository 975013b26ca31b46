"""Long work in a process of its own, watched through the files in its folder."""
