"""IMDb metadata ("facts"): download, parsing, storage and record linkage to a catalog."""
