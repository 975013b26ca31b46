"""The streams' features of samples, and their cache."""
