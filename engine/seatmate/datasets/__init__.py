"""Downloading, parsing, building and caching data sets."""
