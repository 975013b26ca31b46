"""Running the pipeline with no window, for `recognize` and the Python package."""
