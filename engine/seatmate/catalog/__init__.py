"""Movie columns, title parsing and inverted indexes."""
