"""Seeing and recognising. No Qt, no training."""
