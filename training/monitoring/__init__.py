"""What long work tells whoever watches it: progress, curves and the causes of failure."""
