"""Offline evaluation of the serving code on held-out ratings."""
