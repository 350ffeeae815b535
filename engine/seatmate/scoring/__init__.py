"""Scorers, their weighted ensemble, calibration and explanation sentences."""
