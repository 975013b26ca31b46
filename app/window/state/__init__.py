"""The window's state and what changes it. These have signals, but show nothing."""
