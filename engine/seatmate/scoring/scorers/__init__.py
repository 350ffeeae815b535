"""The components of the blend, one per module. `scoring/registry.py` lists them."""
