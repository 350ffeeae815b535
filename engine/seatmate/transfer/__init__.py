"""Import of viewing histories and lists, and export of profiles."""
