"""Searching, filtering and matching the catalog."""
