"""One reader for each import format. `registry.READERS` lists them."""
