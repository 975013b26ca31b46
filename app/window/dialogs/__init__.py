"""The dialogs for cameras, finding and evaluation."""
