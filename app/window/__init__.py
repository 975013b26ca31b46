"""The Qt window. The modules here only assemble it from the packages below."""
