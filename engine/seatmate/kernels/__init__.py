"""Loops that numba compiles. Import this package lazily, so that serving does not load numba."""
