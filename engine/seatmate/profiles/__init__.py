"""Persistence of a user's ratings and lists, and their resolution against a data set."""
