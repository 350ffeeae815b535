"""Calibration: detects a user's feature preferences, and gives each its fraction of a list."""
