"""Primitives that every layer uses: errors, types, arrays, text, progress and threads."""
