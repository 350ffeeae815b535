"""Streaming availability from Watchmode. It filters and labels movies, and trains no model."""
