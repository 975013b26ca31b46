"""The two-stream model: its inputs, streams, heads and saved form."""
