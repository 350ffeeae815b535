"""Item metadata as sparse movie-by-value matrices. `registry.FEATURES` lists them."""
