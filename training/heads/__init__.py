"""Fitting the heads to frozen features, in closed form."""
