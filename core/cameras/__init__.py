"""Sources of frames, all behind one protocol."""
