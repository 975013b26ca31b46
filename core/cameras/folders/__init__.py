"""Folders of colour and depth images: pairing them, calibrating them and replaying them."""
