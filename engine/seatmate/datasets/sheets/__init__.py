"""Readers for a data set in one sheet: a long table, a rating matrix or a survey."""
