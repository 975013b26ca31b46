"""The dialogs that do one thing each: settings, calibration, import, export and evaluation."""
