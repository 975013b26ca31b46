"""What takes the place of absent hardware. The driver modules among these run in the child."""
